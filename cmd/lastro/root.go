package main

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lastro-ledger/lastro/reconcile/sheet"
)

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lastro",
		Short: "An event-sourced reconciliation ledger for Pix",
		Long: `Lastro keeps every Pix webhook in a log, and replays the log into double-entry books.

Results go to stdout, progress and logs to stderr. Days are those of Brasília.
Exit status: 0 fine, 1 failed, 2 wrong usage, 3 ran and found differences, 4 waits for approval.`,
		Example:       "  lastro demo\n  lastro init && lastro serve",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.dataDir, "data", cmp.Or(os.Getenv("LASTRO_DATA"), "./lastro-data"), "the ledger's `folder` (or LASTRO_DATA)")
	flags.TextVar(&a.output.Format, "format", sheet.Terminal, "the result's `form`: "+strings.Join(sheet.Formats(), ", "))
	flags.BoolVar(&a.output.ShowCPFs, "show-cpf", false, "do not mask CPFs")
	_ = root.MarkPersistentFlagDirname("data")
	_ = root.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(sheet.Formats(), cobra.ShellCompDirectiveNoFileComp))

	group := func(title string, commands ...*cobra.Command) {
		if !root.ContainsGroup(title) {
			root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		}
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Set up and run",
		a.demoCommand(),
		a.initCommand(),
		a.serveCommand(),
		a.ingestCommand(),
		a.projectCommand(),
		a.sendCommand(),
		a.statusCommand(),
	)

	group("Read the books",
		a.balancesCommand(),
		a.findCommand(),
		a.walletCommand(),
		a.journalCommand(),
		a.exceptionsCommand(),
		a.reportCommand(),
		a.exportCommand(),
		a.feedCommand(),
	)

	group("Reconcile and close",
		a.importCommand(),
		a.pullCommand(),
		a.reconcileCommand(),
		a.resolveCommand(),
		parent("adjust", "Book what no webhook announced", a.actionCommands("adjust")...),
		a.rulesCommand(),
		a.decisionsCommand(),
		a.requestsCommand(),
		a.feesCommand(),
		a.settingsCommand(),
	)

	group("Audit and rebuild",
		a.explainCommand(),
		a.replayCommand(),
		a.checkpointCommand(),
		a.verifyCommand(),
		a.proveCommand(),
		a.rebuildCommand(),
	)

	group("Operate",
		a.backupCommand(),
		a.restoreCommand(),
		a.userCommand(),
		a.tokenCommand(),
		a.quarantineCommand(),
		a.notifyCommand(),
		a.versionCommand(),
	)
	group("Reconcile and close", a.otherActionCommands(root)...)
	root.AddCommand(a.keepBooksCommand())
	walk(root, func(command *cobra.Command) {
		if command != root && command.Args == nil {
			command.Args = argumentsIn(command.Use)
		}
	})
	return root
}

// argumentsIn demands the arguments that a command's Use names. One in [brackets] is optional, and one with... may repeat.
func argumentsIn(use string) cobra.PositionalArgs {
	switch named, optional := strings.Count(use, " "), strings.Count(use, "["); {
	case named == 0:
		return cobra.NoArgs
	case strings.Contains(use, "..."):
		return cobra.MinimumNArgs(named - optional)
	case optional > 0:
		return cobra.MaximumNArgs(named)
	default:
		return cobra.ExactArgs(named)
	}
}

// parent returns a command that only holds others.
func parent(use, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short}
	var names, examples []string
	for _, child := range children {
		example, _, _ := strings.Cut(child.Example, "\n")
		names, examples = append(names, child.Name()), append(examples, example)
	}
	command.Example = strings.Join(examples, "\n")
	command.RunE = func(*cobra.Command, []string) error {
		return usagef("%s needs one of: %s", use, strings.Join(names, ", "))
	}
	command.AddCommand(children...)
	return command
}
