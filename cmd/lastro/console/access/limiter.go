package access

import (
	"hash/maphash"
	"sync"
	"time"
)

// limiter allows each key a burst of attempts, and then one per interval. Keys share a fixed table by a
// secret hash, so that a flood of new ones can neither grow it nor push out the one under attack.
type limiter struct {
	burst    time.Duration
	interval time.Duration
	seed     maphash.Seed

	lock sync.Mutex
	// forgiven is when each slot's attempts will all have been forgotten, in nanoseconds since 1970.
	forgiven [1 << 14]time.Duration
}

func newLimiter(burst int, interval time.Duration) *limiter {
	return &limiter{burst: time.Duration(burst) * interval, interval: interval, seed: maphash.MakeSeed()}
}

func (l *limiter) slot(key string) *time.Duration {
	return &l.forgiven[maphash.String(l.seed, key)%uint64(len(l.forgiven))]
}

// take counts an attempt before it is judged, so that parallel guesses gain nothing. It reports whether one was left.
func (l *limiter) take(key string, at time.Time) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	now, slot := time.Duration(at.UnixNano()), l.slot(key)
	forgiven := max(*slot, now) + l.interval
	if forgiven > now+l.burst {
		return false
	}
	*slot = forgiven
	return true
}

// refund returns an attempt that did not fail.
func (l *limiter) refund(key string) {
	l.lock.Lock()
	defer l.lock.Unlock()
	*l.slot(key) -= l.interval
}
