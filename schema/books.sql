-- The books. Everything here is a function of the log, and only the projector writes it.
-- Money is centavos. Times are microseconds since 1970; days are Brasília days since 1970.
-- A position is the log's sequence * 65536 + the index in the frame.

-- How far the books have come. It commits with the rows that it accounts for.
CREATE TABLE progress (
    version       TEXT    NOT NULL, -- of this SQL and of the posting rules
    position      INTEGER NOT NULL,
    last_decision INTEGER NOT NULL  -- sequence of the last message on the decisions subject
);

CREATE TABLE frames (
    sequence INTEGER PRIMARY KEY,
    appended INTEGER NOT NULL,
    records  INTEGER NOT NULL,
    digest   BLOB    NOT NULL -- the first 16 bytes of the message's SHA-256
);

-- The log's Merkle tree, from the nodes over 64 records up.
CREATE TABLE tree (
    level    INTEGER NOT NULL,
    number   INTEGER NOT NULL,
    position INTEGER NOT NULL, -- of the last record under it
    hash     BLOB    NOT NULL,
    PRIMARY KEY (level, number)
) WITHOUT ROWID;

-- One row: the roots of that tree's largest complete subtrees, from which it grows.
CREATE TABLE tree_edge (records INTEGER NOT NULL, hashes BLOB NOT NULL);
INSERT INTO tree_edge VALUES (0, x'');

CREATE TABLE sources (
    name          TEXT PRIMARY KEY,
    provider      TEXT    NOT NULL,
    deliveries    INTEGER NOT NULL,
    last_received INTEGER NOT NULL
) WITHOUT ROWID;

-- How long after their own times deliveries came, which shows a clock in the wrong zone.
CREATE TABLE delays (
    source TEXT    NOT NULL,
    day    INTEGER NOT NULL, -- of receipt
    delay  INTEGER NOT NULL, -- 0, 3 or -3 hours, or 99 for any other
    count  INTEGER NOT NULL,
    first  INTEGER NOT NULL,
    last   INTEGER NOT NULL,
    PRIMARY KEY (source, day, delay)
) WITHOUT ROWID;

-- A row with an empty name stands for a whole source, as the scope of its operations.
CREATE TABLE wallets (
    id          INTEGER PRIMARY KEY,
    source      TEXT    NOT NULL,
    environment TEXT    NOT NULL,
    name        TEXT    NOT NULL,
    position    INTEGER NOT NULL,
    delivered   INTEGER NOT NULL, -- 1 once a delivery has named it
    gone        INTEGER NOT NULL, -- the position of the undo that left nothing of it, or 0
    changed     INTEGER NOT NULL  -- the position that last wrote this row
);
CREATE INDEX wallets_changed ON wallets (changed);

CREATE TABLE accounts (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL
);

CREATE TABLE operations (
    id          INTEGER PRIMARY KEY,
    scope       INTEGER NOT NULL, -- wallets.id
    kind        TEXT    NOT NULL,
    provider_id TEXT    NOT NULL,
    holding     INTEGER NOT NULL, -- 1 while it awaits an outcome
    events      BLOB    NOT NULL  -- one for each distinct body
);
CREATE INDEX operations_holding ON operations (holding) WHERE holding = 1;
CREATE INDEX operations_listed ON operations (kind) WHERE kind = 'dispute' OR kind = 'restriction' OR kind = 'block';

-- Deliveries whose body had come before.
CREATE TABLE duplicates (
    operation INTEGER NOT NULL,
    position  INTEGER NOT NULL,
    PRIMARY KEY (operation, position)
) WITHOUT ROWID;

-- The events for which their operation has no room: past a thousand of one step, those of lowest precedence.
CREATE TABLE surplus (
    operation INTEGER NOT NULL,
    digest    INTEGER NOT NULL,
    position  INTEGER NOT NULL,
    step      TEXT    NOT NULL,
    stands    INTEGER NOT NULL,
    rank      INTEGER NOT NULL,
    at        INTEGER NOT NULL,
    event     BLOB    NOT NULL,
    PRIMARY KEY (operation, digest)
) WITHOUT ROWID;
CREATE INDEX surplus_by_precedence ON surplus (operation, step, rank, at, digest) WHERE stands;

-- Refunds, disputes and reversals, by the name that they give their original. Withdrawals, by the end-to-end id that their receipt would have.
CREATE TABLE claims (
    target    TEXT    NOT NULL,
    operation INTEGER NOT NULL,
    payout    INTEGER NOT NULL, -- a withdrawal's key in names, or 0
    PRIMARY KEY (target, operation)
) WITHOUT ROWID;

-- Finds operations by id, end-to-end id, reference or original's id: the name's hash, then the row's id.
-- New names go to the small table and move over in bulk, because a random insert
-- into the large one costs a page written for each name.
CREATE TABLE names (key INTEGER PRIMARY KEY);
CREATE TABLE recent_names (key INTEGER PRIMARY KEY);

-- Rows are only ever added. The postings view opens them up.
CREATE TABLE entries (
    id        INTEGER PRIMARY KEY,
    operation INTEGER NOT NULL,
    position  INTEGER NOT NULL, -- when we knew
    at        INTEGER NOT NULL, -- when the money moved
    booked    INTEGER NOT NULL, -- its own day, or the first open one if its month was closed
    movement  TEXT    NOT NULL,
    reversal  INTEGER NOT NULL, -- 1 if it cancels an earlier entry
    postings  TEXT    NOT NULL  -- JSON: [[wallets.id, accounts.id, amount], ...]
);
CREATE INDEX entries_by_time ON entries (at, operation);
CREATE INDEX entries_by_operation ON entries (operation);

-- Records that settled an operation again and booked nothing for it. With the entries, they give every change in order.
CREATE TABLE unbooked_changes (
    position  INTEGER NOT NULL,
    operation INTEGER NOT NULL,
    PRIMARY KEY (position, operation)
) WITHOUT ROWID;

-- Sums of postings. A block is a run of consecutive entries, so that the sums
-- as known at any position need only one block read entry by entry.
CREATE TABLE totals (
    booked   INTEGER NOT NULL,
    day      INTEGER NOT NULL,
    wallet   INTEGER NOT NULL,
    movement TEXT    NOT NULL,
    account  INTEGER NOT NULL,
    block    INTEGER NOT NULL,
    amount   INTEGER NOT NULL,
    entries  INTEGER NOT NULL, -- each entry counts once per wallet; a reversal counts -1
    PRIMARY KEY (booked, day, wallet, movement, account, block)
) WITHOUT ROWID;

-- The same sums by month, each day given as its month's first, so that a balance stays quick as the years pass.
CREATE TABLE monthly_totals (
    booked  INTEGER NOT NULL,
    day     INTEGER NOT NULL,
    wallet  INTEGER NOT NULL,
    account INTEGER NOT NULL,
    high    INTEGER NOT NULL, -- the sum is high * 2^32 + low, which cannot overflow
    low     INTEGER NOT NULL,
    PRIMARY KEY (wallet, account, booked, day)
) WITHOUT ROWID;

CREATE TABLE exceptions (
    operation INTEGER NOT NULL,
    across    INTEGER NOT NULL, -- 1 if it comes from a check across operations
    id        TEXT    NOT NULL,
    problem   TEXT    NOT NULL,
    wallet    INTEGER NOT NULL,
    amount    INTEGER NOT NULL,
    reference TEXT    NOT NULL,
    since     INTEGER NOT NULL,
    detail    TEXT    NOT NULL,
    PRIMARY KEY (operation, across, id)
) WITHOUT ROWID;

CREATE TABLE decisions (
    position INTEGER PRIMARY KEY,
    id       TEXT    NOT NULL UNIQUE,
    kind     TEXT    NOT NULL,
    author   TEXT    NOT NULL,
    at       INTEGER NOT NULL,
    brief    TEXT    NOT NULL, -- an adoption's body without its manual events, or empty
    body     TEXT    NOT NULL  -- JSON, as in the log; a close's is without its lists
);

-- Finds adoptions by the hashes of what their manual events name.
CREATE TABLE adoption_names (
    hash     INTEGER NOT NULL,
    position INTEGER NOT NULL, -- decisions.position
    PRIMARY KEY (hash, position)
) WITHOUT ROWID;

-- What is too long for a decision's own record, as the log has it. A close's lists are always here.
CREATE TABLE parts (
    id   INTEGER PRIMARY KEY,
    list TEXT    NOT NULL,
    kind TEXT    NOT NULL,
    day  INTEGER NOT NULL, -- of a close's totals, or 0
    body BLOB    NOT NULL
);
CREATE INDEX parts_by_list ON parts (list, kind, day);

-- Every line of every import. Overlapping imports each keep their own, so either can be withdrawn.
CREATE TABLE lines (
    id       INTEGER PRIMARY KEY,
    import   TEXT    NOT NULL, -- decisions.id
    day      INTEGER NOT NULL,
    position INTEGER NOT NULL, -- of a posted order's record; 0 for a line that counts from its import's
    posted   INTEGER NOT NULL, -- when that record was made, or 0
    line     TEXT    NOT NULL  -- JSON, as in the log
);
CREATE INDEX lines_by_day ON lines (import, day);
CREATE INDEX lines_posted ON lines (position) WHERE position > 0;

-- Finds lines by their ids and keys: a block of consecutive lines, the name's hash, then the line's place in the block.
-- An import only ever adds to the end, and a search looks once in each block.
CREATE TABLE line_names (key INTEGER PRIMARY KEY);

-- Every version keeps this view's columns as they are: a dry run reads them to report which operations changed.
CREATE VIEW postings AS
SELECT e.id AS entry, datetime(e.at / 1000000, 'unixepoch') AS at_utc, e.movement, o.kind, o.provider_id,
       w.source, w.environment, w.name AS wallet, a.name AS account, p.value ->> 2 AS amount
FROM entries e
JOIN operations o ON o.id = e.operation
JOIN json_each(e.postings) p
JOIN wallets w ON w.id = p.value ->> 0
JOIN accounts a ON a.id = p.value ->> 1;

-- Every version keeps this view and the progress table as they are: an upgrade reads them to report what money changed.
CREATE VIEW account_balances AS
SELECT w.source, w.environment, w.name AS wallet, a.name AS account, t.amount
FROM (SELECT wallet, account, sum(high) * 4294967296 + sum(low) AS amount FROM monthly_totals GROUP BY wallet, account) t
JOIN wallets w ON w.id = t.wallet
JOIN accounts a ON a.id = t.account;
