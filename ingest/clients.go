package ingest

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// longestChain bounds the work and the room that a stranger's certificates can take.
const longestChain = 6

// Clients are the certificates with which a source's provider may call.
type Clients struct {
	authorities *x509.CertPool
	names       []string
	digest      string
}

// NewClients trusts the certificates in a PEM file, and those that they sign. If names are given, a client must also have one of them.
func NewClients(authorities []byte, names []string) (*Clients, error) {
	c := &Clients{x509.NewCertPool(), names, ledger.DeriveID(append([]string{string(authorities)}, names...)...)}
	if !c.authorities.AppendCertsFromPEM(authorities) {
		return nil, errors.New("the file holds no certificate in PEM")
	}
	return c, nil
}

func (c *Clients) fingerprint() string {
	if c == nil {
		return ""
	}
	return c.digest
}

// client is a certificate that has been verified.
type client struct {
	digest  [sha256.Size]byte
	subject string
}

// id has the form of a secret's, so that the deliveries of a leaked certificate can be voided in the same way.
func (c client) id() string { return hex.EncodeToString(c.digest[:4]) }

func (c client) String() string {
	return "sha256=" + hex.EncodeToString(c.digest[:]) + " " + ledger.Printable(c.subject)
}

func (c *Clients) verify(chain []*x509.Certificate, at time.Time) (client, error) {
	if len(chain) == 0 {
		return client{}, schema.ErrNoCertificate
	}
	// Some banks call with their server's certificate, which may not say that it is for a client.
	leaf, options := chain[0], x509.VerifyOptions{
		Roots: c.authorities, Intermediates: x509.NewCertPool(), CurrentTime: at, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageAny},
	}
	for _, issuer := range chain[1:] {
		options.Intermediates.AddCert(issuer)
	}
	isNamed := func(name string) bool {
		return strings.EqualFold(name, leaf.Subject.CommonName) || leaf.VerifyHostname(name) == nil
	}
	if _, err := leaf.Verify(options); err != nil || len(c.names) > 0 && !slices.ContainsFunc(c.names, isNamed) {
		return client{}, schema.ErrBadCertificate
	}
	return client{sha256.Sum256(leaf.Raw), leaf.Subject.String()}, nil
}

// Proxy is one that ends TLS for us, and passes the client's certificate on.
type Proxy struct {
	// Addresses are the only peers whose Header is believed. A certificate is no secret, so anyone could send one.
	Addresses []netip.Prefix
	Header    string
}

// chainOf returns the certificates of whoever is calling, who has shown that they hold the first one's key.
func (p Proxy) chainOf(request *fasthttp.RequestCtx) (chain []*x509.Certificate) {
	peer := connectionOf(request).peer
	if slices.ContainsFunc(p.Addresses, func(network netip.Prefix) bool { return network.Contains(peer) }) {
		// Of two, one is the client's own, which the proxy failed to remove.
		if lines := request.Request.Header.PeekAll(p.Header); len(lines) == 1 {
			chain = parseChain(string(lines[0]))
		}
	} else if secure, ok := request.Conn().(*tls.Conn); ok {
		chain = secure.ConnectionState().PeerCertificates
	}
	return chain[:min(len(chain), longestChain)]
}

// parseChain reads PEM with URL escapes, as nginx writes it, or DER in base64, as RFC 9440, Caddy and HAProxy do.
func parseChain(text string) []*x509.Certificate {
	text, _ = url.PathUnescape(text)
	var der []byte
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		der = append(der, block.Bytes...)
	}
	if der == nil {
		der, _ = base64.StdEncoding.DecodeString(strings.Trim(text, ":"))
	}
	chain, _ := x509.ParseCertificates(der) // what cannot be read is no certificate
	return chain
}
