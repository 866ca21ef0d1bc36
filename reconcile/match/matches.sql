-- The matches. Everything here is a function of the books, and can be deleted.

-- How far they have come. It commits with the rows that it accounts for.
CREATE TABLE progress (
    position  INTEGER NOT NULL,
    digest    BLOB,             -- of that position's frame
    window    INTEGER NOT NULL, -- the setting that they were made under
    providers TEXT    NOT NULL  -- each source's, since it sets how late a webhook may be
);
INSERT INTO progress VALUES (0, NULL, 0, '');

CREATE TABLE imports (
    number       INTEGER PRIMARY KEY,
    provider_ids INTEGER NOT NULL,
    days         BLOB    NOT NULL
);

-- Every line that stands, and every item that has a line or is within an import's reach, is in one group of a side.
-- A member's anchor is its operation's row, or minus its own if it is a line. A group has its first item's, or else its first line's.
CREATE TABLE groups (
    anchor  INTEGER NOT NULL,
    side    INTEGER NOT NULL,
    entry   INTEGER NOT NULL, -- of its first item, or 0
    class   INTEGER NOT NULL,
    amount  INTEGER,          -- set where its members were left for matching by amount
    first   INTEGER NOT NULL,
    last    INTEGER NOT NULL,
    members BLOB    NOT NULL,
    PRIMARY KEY (anchor, side, entry)
) WITHOUT ROWID;
CREATE INDEX groups_by_time ON groups (class, side, last, first);
CREATE INDEX groups_by_amount ON groups (side, amount, class) WHERE amount NOT NULL;

-- Finds a group by its other operations and, where it was made by amount, by its lines.
CREATE TABLE links (
    member INTEGER NOT NULL,
    anchor INTEGER NOT NULL,
    side   INTEGER NOT NULL,
    entry  INTEGER NOT NULL,
    PRIMARY KEY (member, anchor, side, entry)
) WITHOUT ROWID;

-- How many matched groups begin and end on two days.
CREATE TABLE counts (
    last   INTEGER NOT NULL,
    first  INTEGER NOT NULL,
    scope  INTEGER NOT NULL,
    wallet INTEGER NOT NULL, -- of the first item
    rule   INTEGER NOT NULL,
    count  INTEGER NOT NULL,
    PRIMARY KEY (last, first, scope, wallet, rule)
) WITHOUT ROWID;

-- A wallet's balances in the books, at each instant for which an import gives one or at which it ends.
-- A reader needs all of them, so they are one row.
CREATE TABLE balances (scope INTEGER PRIMARY KEY, steps BLOB NOT NULL);

-- Operations with a fee that is not the contract's.
CREATE TABLE mispriced (operation INTEGER PRIMARY KEY);

-- Ids of adopted operations that lack a line, or whose lines were adopted each by itself.
CREATE TABLE doubtful_adoptions (operation TEXT PRIMARY KEY) WITHOUT ROWID;
