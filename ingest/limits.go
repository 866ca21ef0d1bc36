package ingest

import (
	"cmp"
	"time"
)

const (
	// maxHeaderBytes bounds the request line and headers together.
	maxHeaderBytes = 8 << 10
	// smallBodyBytes is what any connection may buffer without asking. Real deliveries
	// are far smaller, so senders of huge bodies cannot crowd them out.
	smallBodyBytes = 16 << 10
	// memoryWait is how long a large body waits for its share of Limits.LargeBodyMemory.
	memoryWait = 2 * time.Second

	// idleTime outlasts the 60 seconds for which proxies commonly reuse a connection.
	idleTime = 75 * time.Second
	// lingerTime is how long a refused client may go on sending before it is cut off.
	lingerTime   = 5 * time.Second
	shutdownTime = 30 * time.Second
	// unreadyTime is how long /readyz remembers a failure of the store. It must forget:
	// a load balancer sends an unready node nothing that could show it has recovered.
	unreadyTime = 5 * time.Second
)

// Limits bound what clients can cost. A zero field takes its default.
type Limits struct {
	// Connections is how many may be open at once. Default 4,096.
	Connections int
	// RequestTime is how long a client has to send a request, and to read its answer. Default 10 s.
	RequestTime time.Duration
	// LargeBodyMemory is shared by all bodies above 16 KiB. Default 64 MiB.
	LargeBodyMemory int64
}

func (l *Limits) fillDefaults() {
	l.Connections = cmp.Or(l.Connections, 4096)
	l.RequestTime = cmp.Or(l.RequestTime, 10*time.Second)
	l.LargeBodyMemory = cmp.Or(l.LargeBodyMemory, 64<<20)
}
