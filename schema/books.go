package schema

import _ "embed"

// BooksVersion changes whenever the SQL or the packing of events does. Books of another version are rebuilt.
const BooksVersion = 9

// BooksSQL creates empty books.
//
//go:embed books.sql
var BooksSQL string
