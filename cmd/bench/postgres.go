package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
)

// postgresSettings keep every commit synced, and keep checkpoints and vacuum out of the way.
const postgresSettings = "-c listen_addresses= -c fsync=on -c synchronous_commit=on -c shared_buffers=1GB " +
	"-c wal_buffers=64MB -c min_wal_size=4GB -c max_wal_size=8GB -c checkpoint_timeout=1h -c autovacuum=off"

// tuning is pgbench's threads or a rival's connections, and the microseconds for which a commit waits for others to share its sync.
type tuning struct{ clients, commitDelay int }

// peerRates are deliveries a second: the best of a bare insert, and of each rival. Zero means skipped.
type peerRates struct {
	bareInsert float64
	rivals     map[rival]float64
}

// cluster is a throw-away PostgreSQL that listens only on a socket in its own folder.
type cluster struct {
	programs, dir string
	// owner is nil unless this process is root, as which PostgreSQL will not run.
	owner *syscall.Credential
}

// findPostgres returns the folder of the server's programs, or nothing.
func findPostgres(ctx context.Context) string {
	folders, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	if configured, err := output(exec.CommandContext(ctx, "pg_config", "--bindir")); err == nil {
		folders = append([]string{configured}, folders...)
	}
	for _, folder := range folders {
		_, noServer := os.Stat(filepath.Join(folder, "initdb"))
		if _, noClient := os.Stat(filepath.Join(folder, "pgbench")); noServer == nil && noClient == nil {
			return folder
		}
	}
	return ""
}

func (b *bench) measurePeers(ctx context.Context) (rates peerRates) {
	rates.rivals = map[rival]float64{storingNothing: storingNothing.rate(ctx, nil, monthOf(b.seed, b.base()/2), tuning{})}
	c := cluster{programs: findPostgres(ctx)}
	if b.noPeers || c.programs == "" {
		b.report.note("PostgreSQL was skipped: it is not installed, or --no-peers was given.")
		return rates
	}
	// Not in the scratch folder, which its owner could not enter.
	c.dir = must(os.MkdirTemp("", "lastro-bench-pg"))
	defer os.RemoveAll(c.dir)
	defer func() { _, _ = c.run(context.WithoutCancel(ctx), "pg_ctl", "stop", "--mode=immediate") }() // it may not have started
	c.start(ctx)

	body, seconds := typicalBody(b.seed), max(1, 5*b.base()/million)
	best := func(work string, tunings []tuning, rate func(tuning) float64) (best float64) {
		var chosen tuning
		for _, t := range tunings {
			measured := rate(t)
			if b.say("  %s %+v: %s/s", work, t, number(int(measured))); measured > best {
				best, chosen = measured, t
			}
		}
		b.report.note("%s: the best of %d tunings, %+v.", work, len(tunings), chosen)
		return best
	}
	b.report.note("PostgreSQL %s syncs every commit, over Unix sockets. pgbench inserts a %d-byte body into a table with no index, prepared, from %d clients.",
		c.sql(ctx, "SHOW server_version"), len(body), connections)
	rates.bareInsert = best("A bare insert", []tuning{{1, 0}, {2, 0}, {2, 200}, {1, 1000}, {2, 1000}, {2, 2500}}, func(t tuning) float64 { return c.insert(ctx, body, t, seconds) })
	for _, r := range []rival{inserting, booking} {
		rates.rivals[r] = best("The receiver "+string(r), []tuning{{16, 0}, {32, 200}, {connections, 0}, {connections, 1000}}, func(t tuning) float64 {
			return r.rate(ctx, &c, monthOf(b.seed, b.base()/20), t)
		})
	}
	return rates
}

func (c *cluster) start(ctx context.Context) {
	if os.Geteuid() == 0 {
		nobody := must(user.Lookup("nobody"))
		uid, gid := must(strconv.Atoi(nobody.Uid)), must(strconv.Atoi(nobody.Gid))
		stopOn(os.Chown(c.dir, uid, gid))
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	}
	stopOn(os.WriteFile(filepath.Join(c.dir, "insert.sql"), []byte("INSERT INTO deliveries VALUES (:body);\n"), 0o644))
	must(c.run(ctx, "initdb", "--username=bench", "--auth=trust", "--encoding=UTF8", "--no-locale"))
	must(c.run(ctx, "pg_ctl", "start", "--wait", "--log=server.log", "--options", postgresSettings+" -k '"+c.dir+"'"))
	c.sql(ctx, "CREATE TABLE deliveries (body text NOT NULL)", rivalTables)
}

func (c *cluster) reset(ctx context.Context, t tuning) {
	c.sql(ctx, "TRUNCATE deliveries, booked, postings", fmt.Sprint("ALTER ROLE bench SET commit_delay = ", t.commitDelay), "CHECKPOINT")
}

// insert runs pgbench, and returns its rate if the table then has every row.
func (c *cluster) insert(ctx context.Context, body []byte, t tuning, seconds int) float64 {
	c.reset(ctx, t)
	printed := must(c.run(ctx, "pgbench", "--no-vacuum", "--protocol=prepared", "--file=insert.sql", "--define=body="+string(body),
		fmt.Sprint("--client=", connections), fmt.Sprint("--jobs=", t.clients), fmt.Sprint("--time=", seconds)))
	figures := regexp.MustCompile(`(?s)actually processed: (\d+).*tps = ([\d.]+)`).FindStringSubmatch(printed)
	stored := c.sql(ctx, fmt.Sprint("SELECT count(*) FROM deliveries WHERE octet_length(body) = ", len(body)))
	if figures == nil || figures[1] != stored {
		stopf("PostgreSQL has %s rows, but pgbench printed:\n%s", stored, printed)
	}
	return must(strconv.ParseFloat(figures[2], 64))
}

func (c *cluster) sql(ctx context.Context, statements ...string) string {
	args := []string{"--no-psqlrc", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1"}
	for _, statement := range statements {
		args = append(args, "--command="+statement)
	}
	return must(c.run(ctx, "psql", args...))
}

// run gives a program none of the caller's environment, which could name another server.
func (c *cluster) run(ctx context.Context, program string, args ...string) (string, error) {
	command := stoppable(ctx, filepath.Join(c.programs, program), args...)
	command.Dir, command.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.owner}
	command.Env = []string{"PGDATA=" + filepath.Join(c.dir, "data"), "PGHOST=" + c.dir, "PGUSER=bench", "PGDATABASE=postgres"}
	return output(command)
}
