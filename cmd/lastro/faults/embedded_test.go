//go:build linux

package faults

import (
	"net/http"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Beside serve runs a projector on the same folder, which takes the log over whenever serve is down.
func TestFaultsOnOneMachine(t *testing.T) {
	begin(t)
	m := newMachine(t, onOwnDisks{t}.TempDir(), nil)
	if hasUsers() {
		m.giveToServiceUser()
	}
	serve := m.serve()
	follower := m.launch("project", "--follow")
	r := newTrial(t, 5000, 100_000, []*process{serve}, []*process{serve, follower})

	r.run(850, append((&folderTrial{trial: r, machine: m, serve: serve, follower: follower}).faults(),
		fault{name: "kill serve", times: 3, inflict: func() { r.crash(serve) }},
		fault{name: "kill the projector", times: 1, inflict: func() { r.unnoticed(func() { r.crash(follower) }) }},
		fault{name: "kill both", times: 2, inflict: func() {
			r.kill(serve)
			r.crash(follower)
			r.linger(200 * time.Millisecond)
			serve.start()
		}},
		fault{name: "kill a rebuild", times: 1, inflict: func() {
			r.unnoticed(func() {
				rebuild := m.launch("rebuild")
				r.linger(300 * time.Millisecond)
				_ = rebuild.running.Process.Kill() // it may have finished
				<-rebuild.exited
				require.LessOrEqual(t, rebuild.running.ProcessState.ExitCode(), 0)
			})
		}},
		fault{name: "pause serve", times: 1, inflict: func() {
			serve.signal(syscall.SIGSTOP)
			r.linger(2 * time.Second)
			serve.signal(syscall.SIGCONT)
		}},
		fault{name: "fill the disk", times: 1, fillsDisk: true, inflict: func() {
			makeRoom := fillDisk(t, m.dir)
			r.awaitMore(serve, http.StatusServiceUnavailable)
			serve.awaitReadiness(http.StatusServiceUnavailable)
			makeRoom()
			serve.awaitReadiness(http.StatusOK)
		}},
		fault{name: "kill serve on a full disk", times: 1, fillsDisk: true, inflict: func() {
			makeRoom := fillDisk(t, m.dir)
			r.crash(serve)
			r.watch()
			r.awaitMore(serve, http.StatusServiceUnavailable)
			makeRoom()
		}},
		fault{name: "start on a full disk", times: 1, fillsDisk: true, inflict: func() {
			r.kill(follower)
			serve.stop()
			makeRoom := fillDisk(t, m.dir)
			r.watch()
			serve.start()
			follower.start()
			r.awaitMore(serve, http.StatusServiceUnavailable)
			makeRoom()
		}},
	)...)
	r.finish()
	m.balances() // which drains the spool
	r.judge()
	follower.stop()
	serve.stop()
}
