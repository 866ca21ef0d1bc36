package ledger

import (
	"cmp"
	"fmt"
)

// Environment keeps test money apart from real money. No total mixes the two.
type Environment string

// The environments.
const (
	Production Environment = "production"
	Sandbox    Environment = "sandbox"
)

// MarshalText returns the environment's name.
func (e Environment) MarshalText() ([]byte, error) { return []byte(e), nil }

// UnmarshalText accepts an environment's name; empty text is no environment.
func (e *Environment) UnmarshalText(name []byte) error {
	if *e = Environment(name); *e != "" && *e != Production && *e != Sandbox {
		return fmt.Errorf("the environment %q is neither production nor sandbox", name)
	}
	return nil
}

// Wallet is one balance that a provider keeps for us.
type Wallet struct {
	Source      string      `json:"source"`
	Environment Environment `json:"environment"`
	Name        string      `json:"wallet"`
}

// String writes SOURCE/WALLET, marked when it is sandbox money.
func (w Wallet) String() string {
	if w.Environment == Sandbox {
		return w.Source + "/" + w.Name + " (sandbox)"
	}
	return w.Source + "/" + w.Name
}

// Compare orders wallets for listing: production first, then by source and name.
func (w Wallet) Compare(other Wallet) int {
	return cmp.Or(
		cmp.Compare(w.Environment, other.Environment),
		cmp.Compare(w.Source, other.Source),
		cmp.Compare(w.Name, other.Name),
	)
}
