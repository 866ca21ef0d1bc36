package main

import (
	"bytes"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

const (
	connections = 64
	// patience is how long a server may leave every connection unanswered.
	patience = 30 * time.Second
)

// load is one round of requests, all acknowledged.
type load struct {
	began time.Time
	// answered is when each answer came, counted from began, and waited how long it took.
	answered, waited []time.Duration
}

func (l load) elapsed() time.Duration { return l.answered[len(l.answered)-1] }

// send posts each request once, at a rate a second or, if that is zero, as fast as they are answered.
// It shares the cores with the server, so it works as pgbench does: one thread polls every
// connection, and a request costs one write and one read.
func send(ctx context.Context, address netip.AddrPort, requests [][]byte, rate float64) load {
	var (
		sockets [connections]unix.PollFd
		sentAt  [connections]time.Duration
		unread  [connections][]byte
		idle    []int
		buffer  [4096]byte
	)
	for i := range sockets {
		socket := dial(address)
		defer unix.Close(socket)
		sockets[i], idle = unix.PollFd{Fd: int32(socket), Events: unix.POLLIN}, append(idle, i)
	}

	total := len(requests)
	l := load{answered: make([]time.Duration, 0, total), waited: make([]time.Duration, 0, total), began: time.Now()}
	for next, heard := 0, time.Duration(0); len(l.answered) < total; {
		due, timeout := total, 100
		if rate > 0 {
			due, timeout = min(total, 1+int(time.Since(l.began).Seconds()*rate)), 1
		}
		for ; next < due && len(idle) > 0; next++ {
			i := idle[len(idle)-1]
			idle, sentAt[i] = idle[:len(idle)-1], time.Since(l.began)
			if _, err := unix.Write(int(sockets[i].Fd), requests[next]); err != nil {
				stopf("send a delivery: %w", err)
			}
		}

		_, err := unix.Poll(sockets[:], timeout)
		if errors.Is(err, unix.EINTR) {
			continue
		}
		stopOn(err)
		for i, socket := range sockets {
			if socket.Revents == 0 {
				continue
			}
			count, err := unix.Read(int(socket.Fd), buffer[:])
			if count <= 0 {
				stopOn(errors.Join(errors.New("the server closed a connection"), err))
			}
			unread[i] = append(unread[i], buffer[:count]...)
			if acknowledged(unread[i]) {
				heard = time.Since(l.began)
				l.answered, l.waited = append(l.answered, heard), append(l.waited, heard-sentAt[i])
				unread[i], idle = unread[i][:0], append(idle, i)
			}
		}
		stopOn(context.Cause(ctx))
		if time.Since(l.began)-heard > patience {
			stopf("the server answered nothing for %s", patience)
		}
	}
	return l
}

// dial opens a blocking socket that Go's own poller does not watch.
func dial(address netip.AddrPort) int {
	socket := must(unix.Socket(unix.AF_INET, unix.SOCK_STREAM, 0))
	unix.CloseOnExec(socket)
	err := errors.Join(
		unix.SetsockoptInt(socket, unix.IPPROTO_TCP, unix.TCP_NODELAY, 1),
		unix.Connect(socket, &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}),
	)
	if err != nil {
		unix.Close(socket)
		stopf("connect to %s: %w", address, err)
	}
	return socket
}

// acknowledged reports whether an answer has all come. Any but 200 is an error.
func acknowledged(answer []byte) bool {
	header, body, found := bytes.Cut(answer, []byte("\r\n\r\n"))
	if !found {
		return false
	}
	_, rest, _ := bytes.Cut(header, []byte("\r\nContent-Length: "))
	digits, _, _ := bytes.Cut(rest, []byte("\r\n"))
	length, err := strconv.Atoi(string(digits))
	if err != nil || !bytes.HasPrefix(header, []byte("HTTP/1.1 200 ")) {
		stopf("a delivery was answered %q", answer)
	}
	return len(body) >= length
}

// percentile returns the least value that is not exceeded by that share of them. It sorts them.
func percentile(values []time.Duration, percent int) time.Duration {
	slices.Sort(values)
	return values[(len(values)*percent+99)/100-1]
}

// sample is how many of a load's deliveries were in the books at a time.
type sample struct {
	at     time.Time
	booked int
}

// worstLag returns the longest that an acknowledged delivery waited to be seen in the books.
// The samples are in order, and the last has every delivery.
func (l load) worstLag(samples []sample) (worst time.Duration) {
	seen := 0
	for _, s := range samples {
		if s.booked > seen {
			worst, seen = max(worst, s.at.Sub(l.began)-l.answered[seen]), s.booked
		}
	}
	return worst
}
