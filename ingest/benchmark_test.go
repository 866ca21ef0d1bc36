package ingest_test

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/schema"
	"github.com/lastro-ledger/lastro/schema/brazilpix"
)

// BenchmarkReceive is the receiver's own cost for one delivery over loopback, with a store that does nothing.
func BenchmarkReceive(b *testing.B) {
	receiver, err := ingest.NewReceiver(ingest.Options{
		Settings: ingest.Settings{Sources: []ingest.Source{sourceOf("loja", brazilpix.Provider{}, testKey)}},
		Store:    func(schema.Record) error { return nil },
	})
	require.NoError(b, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	go func() { _ = receiver.Serve(b.Context(), listener) }()
	connection, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(b, err)
	defer connection.Close()

	request, answer := []byte(whole(bodyOf(600))), make([]byte, 1024)
	b.ReportAllocs()
	for b.Loop() {
		_, _ = connection.Write(request)
		if _, err := connection.Read(answer); err != nil || string(answer[9:12]) != "200" {
			b.Fatal(err, string(answer))
		}
	}
}
