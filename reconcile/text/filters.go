package text

import "github.com/lastro-ledger/lastro/ledger"

// Refusals of a filter of exceptions, and why one that it picked is left open.
var (
	BadExceptionKind = say2[ledger.ExceptionKind, []ledger.ExceptionKind]("bad_kind", "%.80q is no kind of exception; they are %s",
		page("There is no such kind of exception.", "Esse tipo de pendência não existe."))
	MonthAndDays = say("bad_period", "give --month, or --from and --to, but not both",
		page("Give a month, or the first and last days, but not both.", "Informe o mês ou as datas inicial e final, não os dois."))
	PeriodBackwards = say2[ledger.Day, ledger.Day]("bad_period", "--to %s is before --from %s",
		page("The last day, %s, is before the first, %s.", "A data final, %s, é anterior à inicial, %s."))
	NoIDsOrFilter = say("no_exception", "name the exceptions, or pick them with --kind, --source, --wallet, --month, --from or --to; `lastro exceptions` lists them",
		page("Choose at least one exception, or give a filter.", "Marque ao menos uma pendência, ou informe um filtro."))
	IDsAndFilter = say("ids_and_filter", "give the exceptions' ids or a filter, but not both", pt("Informe os IDs das pendências ou um filtro, não os dois."))
	NoneMatch    = say("none_match", "no open exception matches that filter", pt("Nenhuma pendência em aberto com esse filtro."))

	OnlySandboxMatches = say("none_match", "only sandbox exceptions match that filter; to take them, add --environment sandbox",
		page("Only sandbox exceptions match that filter. To take them, choose that environment.", "Só há pendências de sandbox com esse filtro. Para incluí-las, escolha esse ambiente."))
	NoneAdopted = say3[int, string, Message]("none_adopted", "none of the %d that match can be adopted. The first is %s: %s",
		pt("Nenhuma das %d pendências do filtro pode ser lançada. A primeira é %s: %s"))
	NoLineToAdopt = say1[ledger.ExceptionKind]("cannot_adopt", "a %s has no statement line to adopt",
		page("%s: it has no statement line to adopt.", "%s: não há linha de extrato para lançar."))
	NotSettled = say1[string]("not_settled", "its status is %.40q; if the provider shows that it has ended since, adopt it by its id",
		page("Its status is %.40q. If the provider shows that it has ended since, open it and adopt it.", "A situação é %.40q. Se o provedor mostrar que já terminou, abra a pendência e lance-a."))
	MayBeOwnPayout = say2[string, ledger.Day]("may_be_own_payout",
		"this may be the payout from %s of %s: if so adopt it with --against clearing:payouts, and otherwise with --as payment",
		page("This may be the payout from %s of %s. Open it, and adopt it against Payouts if so, or else as a Payment.",
			"Pode ser o saque de %s em %s. Abra a pendência e lance-a contra Saques, se for, ou então como Pagamento."))
	Unidentified = say("unidentified", "nothing says what this money is; adopt it with --as or --against",
		page("Nothing says what this money is. Open it, and choose its kind or its account.", "Nada indica que dinheiro é este. Abra a pendência e escolha o tipo ou a contrapartida."))
)
