package config

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/lastro-ledger/lastro/ingest"
)

// Proxy names the one that passes clients' certificates on.
type Proxy struct {
	// Addresses are each one address, or a network such as 10.0.0.0/24.
	Addresses         []string `toml:"addresses"`
	CertificateHeader string   `toml:"certificate_header"`
}

func (p Proxy) settings() (proxy ingest.Proxy, err error) {
	proxy.Header = p.CertificateHeader
	if (len(p.Addresses) == 0) != (proxy.Header == "") || proxy.Header != "" && !headerPrefix.MatchString(proxy.Header) {
		return proxy, errors.New(`[proxy] needs both addresses and a certificate_header, such as "X-Client-Cert"`)
	}
	for _, text := range p.Addresses {
		text = strings.TrimSpace(text)
		if address, err := netip.ParseAddr(text); err == nil {
			text = fmt.Sprint(address.Unmap(), "/", address.Unmap().BitLen())
		}
		network, err := netip.ParsePrefix(text)
		if err != nil || network.Bits() == 0 {
			return proxy, fmt.Errorf(`proxy.addresses: %q is not the proxy's own address or network, such as "127.0.0.1" or "10.0.0.0/24"`, text)
		}
		proxy.Addresses = append(proxy.Addresses, network)
	}
	return proxy, nil
}
