package statement

import (
	"bytes"
	_ "embed"
	"slices"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

//go:embed layouts.toml
var layoutsFile []byte

// layout is one known export. layouts.toml says what each key means.
type layout struct {
	Name                 string             `toml:"name"`
	For                  []Purpose          `toml:"for"`
	Header               []string           `toml:"header"`
	MoreColumns          bool               `toml:"more_columns"`
	Columns              map[Field][]string `toml:"columns"`
	Paid                 []string           `toml:"paid"`
	Unpaid               []string           `toml:"unpaid"`
	BlankRowsAreBalances bool               `toml:"blank_rows_are_balances"`
}

var knownLayouts = sync.OnceValue(func() []layout {
	var file struct{ Layout []layout }
	if err := toml.NewDecoder(bytes.NewReader(layoutsFile)).DisallowUnknownFields().Decode(&file); err != nil {
		panic(err) // the file is built in, and every test reads it
	}
	return file.Layout
})

// headerNames finds a header's columns by name, however it is spelled.
type headerNames struct {
	// numbers count from 1.
	numbers vocabulary[int]
	count   int
}

func namesOf(cells []string) headerNames {
	names := headerNames{numbers: vocabulary[int]{}, count: filled(cells)}
	for index, cell := range slices.Backward(cells) {
		if cell != "" {
			names.numbers.add(cell, index+1)
		}
	}
	return names
}

// index is -1 for a name that the header lacks.
func (n headerNames) index(name string) int { return n.numbers.meaning(name) - 1 }

// layout returns the first known layout that the header fits, or one with no name.
func (n headerNames) layout() layout {
	for _, known := range knownLayouts() {
		if (known.MoreColumns || n.count == len(known.Header)) && !slices.ContainsFunc(known.Header, func(name string) bool { return n.index(name) < 0 }) {
			return known
		}
	}
	return layout{}
}

// serves reports whether the layout's columns mean anything for the purpose. A bank's and a wallet's are alike.
func (l layout) serves(purpose Purpose) bool {
	return l.Name != "" && slices.Contains(l.For, ForOrders) == (purpose == ForOrders)
}
