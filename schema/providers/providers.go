// Package providers lists the providers that Lastro knows.
package providers

import (
	"fmt"
	"strings"

	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
	"github.com/lastro-ledger/lastro/schema/payzu"
)

var all = []schema.Provider{
	brazilpix.Provider{},
	payzu.Provider{},
}

// Named returns the provider with that name.
func Named(name string) (schema.Provider, error) {
	for _, provider := range all {
		if provider.Name() == name {
			return provider, nil
		}
	}
	return nil, fmt.Errorf("unknown provider %q; Lastro knows %s", name, strings.Join(Names(), " and "))
}

// Names returns every provider's name.
func Names() []string {
	names := make([]string, len(all))
	for i, provider := range all {
		names[i] = provider.Name()
	}
	return names
}
