package ingest_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lastro-ledger/lastro/ingest"
	"github.com/lastro-ledger/lastro/schema"
)

func bodyOf(size int) []byte { return bytes.Repeat([]byte("0123456789"), size/10+1)[:size] }

func chunked(body []byte) string {
	var request strings.Builder
	request.WriteString(head(body, "Transfer-Encoding: chunked"))
	for chunk := range slices.Chunk(body, 5000) {
		fmt.Fprintf(&request, "%x\r\n%s\r\n", len(chunk), chunk)
	}
	return request.String() + "0\r\n\r\n"
}

func TestBodiesUpToTheLimitArriveWhole(t *testing.T) {
	r := start(t, ingest.Options{Limits: ingest.Limits{LargeBodyMemory: schema.MaxDeliveryBytes}})
	connection := r.dial()
	for _, size := range []int{0, 1, 8 << 10, 8<<10 + 1, 16 << 10, 16<<10 + 1, schema.MaxDeliveryBytes} {
		for _, frame := range []func([]byte) string{whole, chunked} {
			require.Equal(t, http.StatusOK, connection.write(frame(bodyOf(size))).status(), size)
			records := r.stored()
			require.True(t, bytes.Equal(bodyOf(size), records[len(records)-1].Body), size)
		}
	}
}

// The client writes everything before it reads, as many HTTP libraries do.
func TestALargerBodyGets413EvenWhileItIsBeingSent(t *testing.T) {
	r := start(t, ingest.Options{Limits: ingest.Limits{LargeBodyMemory: schema.MaxDeliveryBytes}})
	for _, size := range []int{schema.MaxDeliveryBytes + 1, 12 << 20} {
		for _, frame := range []func([]byte) string{whole, chunked} {
			assert.Equal(t, http.StatusRequestEntityTooLarge, r.dial().write(frame(bodyOf(size))).status(), size)
		}
	}
	assert.Empty(t, r.stored())
}

func TestAClaimOfAHugeBodyIsRefusedWithoutWaitingForIt(t *testing.T) {
	r := start(t, ingest.Options{})
	assert.Equal(t, http.StatusRequestEntityTooLarge, r.dial().write(head(nil, "Content-Length: 99999999999")).status())
	old := strings.Replace(head(nil, "Content-Length: 99999999999"), "HTTP/1.1", "HTTP/1.0", 1)
	assert.Equal(t, http.StatusRequestEntityTooLarge, r.dial().write(old+string(bodyOf(8<<10))).status())
}

func TestExpectContinue(t *testing.T) {
	r := start(t, ingest.Options{})
	connection := r.dial().write(head([]byte("{}"), "Expect: 100-continue\r\nContent-Length: 2"))
	require.Equal(t, http.StatusContinue, connection.status())
	assert.Equal(t, http.StatusOK, connection.write("{}").status())

	connection.write(head(nil, "Expect: 100-continue\r\nContent-Length: 2000000"))
	assert.Equal(t, http.StatusRequestEntityTooLarge, connection.status())
}

func TestABodyCutShortIsNotStored(t *testing.T) {
	r := start(t, ingest.Options{})
	for _, size := range []int{100, 10 << 10, 100 << 10} {
		part := bodyOf(size) // its signature is right, but more was promised
		for _, request := range []string{
			head(part, fmt.Sprint("Content-Length: ", size+1)) + string(part),
			strings.TrimSuffix(chunked(part), "0\r\n\r\n"),
		} {
			connection := r.dial().write(request)
			require.NoError(t, connection.Conn.(*net.TCPConn).CloseWrite())
			assert.Equal(t, http.StatusBadRequest, connection.status(), size)
		}
	}
	assert.Empty(t, r.stored())
}

func TestSlowClientsAreCutOff(t *testing.T) {
	r := start(t, ingest.Options{Limits: ingest.Limits{RequestTime: 300 * time.Millisecond}})
	for _, beginning := range []string{"POST /webhooks/loja HTTP/1.1\r\n", head(nil, "Content-Length: 10") + "{"} {
		assert.Equal(t, http.StatusRequestTimeout, r.dial().write(beginning).status())
	}
}

func TestIdleStrangersCannotKeepAProviderOut(t *testing.T) {
	r := start(t, ingest.Options{Limits: ingest.Limits{Connections: 4, RequestTime: time.Hour}})
	provider := r.dial()
	require.Equal(t, http.StatusOK, provider.write(whole(nil)).status())
	var strangers []wire
	for range 10 {
		strangers = append(strangers, r.dial())
	}
	assert.Equal(t, http.StatusOK, r.dial().write(whole(nil)).status(), "a new connection")
	assert.Equal(t, http.StatusOK, provider.write(whole(nil)).status(), "the oldest connection, which has been verified")
	for _, stranger := range strangers[:8] {
		_, err := stranger.answers.ReadByte()
		assert.ErrorIs(t, err, io.EOF)
	}
	assert.Contains(t, r.logged(), "too many connections")
}

func TestLargeBodiesShareBoundedMemoryAndSmallOnesPass(t *testing.T) {
	large := bodyOf(schema.MaxDeliveryBytes)
	entered, release := make(chan struct{}, 2), make(chan struct{})
	r := start(t, ingest.Options{
		Limits: ingest.Limits{LargeBodyMemory: schema.MaxDeliveryBytes},
		Store: func(delivery schema.Record) error {
			if len(delivery.Body) == len(large) {
				entered <- struct{}{}
				<-release
			}
			return nil
		},
	})
	first := r.dial().write(whole(large))
	<-entered
	assert.Equal(t, http.StatusServiceUnavailable, r.deliver(testKey, large))
	assert.Equal(t, http.StatusOK, r.deliver(testKey, bodyOf(1000)))
	close(release)
	assert.Equal(t, http.StatusOK, first.status())
	assert.Equal(t, http.StatusOK, r.deliver(testKey, large))
}
