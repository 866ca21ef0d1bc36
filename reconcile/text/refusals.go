package text

import "github.com/lastro-ledger/lastro/ledger"

// Refusals of any decision or question. The codes in this file are those of the API.
var (
	NoAuthor      = say("no_author", "a decision needs an author", pt("Toda decisão precisa de um autor."))
	NoReason      = say("no_reason", "give a reason: it is recorded with the decision", pt("Informe a justificativa: ela fica registrada com a decisão."))
	AuthorTooLong = say2[int, int]("too_long", "an author may have %d bytes and a reason %d", pt("O autor aceita %d bytes, e a justificativa, %d."))
	Overtaken     = say1[int]("overtaken", "other decisions were recorded first %d times in a row, and this one was not recorded; try again when they are done",
		page("Other decisions kept being recorded first, and this one was not. Send it again.", "Outras decisões foram gravadas antes, e esta não foi. Envie de novo."))
	PreviewOutdated = say("preview_outdated", "the books have changed since the preview, and the decision would now do something else; look again",
		page("The books changed after the preview, and nothing was recorded. Send it again to see what it would do now.", "O razão mudou depois da prévia, e nada foi gravado. Envie de novo para ver o efeito atual."))
	KeyReused = say1[string]("key_reused", "that key recorded decision %s, from another request; a new decision needs a new key",
		pt("Essa chave já gravou a decisão %s, em outra solicitação. Uma nova decisão precisa de uma nova chave."))
	OtherWindow = say2[int, int]("other_window", "decisions go by the ledger's window, which is %d; change it first with `lastro settings set --window %d`",
		page("Decisions go by the ledger's window. Change it first, under Settings.", "As decisões seguem a janela configurada. Altere-a antes, em Configurações."))
	Malformed = say1[string]("malformed", "%s",
		page("That cannot be recorded. Check its wallet, date, account and amounts.", "Não foi possível gravar. Confira carteira, data, conta e valores."))
	BadWindow        = say1[string]("bad_window", "%s", page("The window is from 1 to 20 business days.", "A janela vai de 1 a 20 dias úteis."))
	UnknownDecision  = say1[string]("unknown_decision", "there is no decision %.80q; `lastro decisions` lists them", page("There is no such decision.", "Esse registro não existe."))
	UnknownSource    = say1[string]("unknown_source", "there is no source named %q; lastro.toml lists them", page("There is no source named %q.", "A origem %q não existe."))
	NoException      = say("no_exception", "name an exception; `lastro exceptions` lists them", page("Choose at least one exception.", "Marque ao menos uma pendência."))
	UnknownException = say1[string]("unknown_exception", "there is no exception %.80q: it may have cleared. `lastro exceptions` lists the open ones",
		page("There is no such exception: it may have cleared.", "Pendência não encontrada: pode ter sido resolvida."))
	BackwardPeriod = say2[ledger.Day, ledger.Day]("bad_period", "the period ends on %s, before it starts on %s", pt("O período termina em %s, antes de começar em %s."))
)

// Refusals of the wallet that it names.
var (
	NoWallet       = say("no_wallet", "name the source and the wallet", page("Choose the wallet.", "Selecione a carteira."))
	BadEnvironment = say1[string]("bad_environment", "the environment is production or sandbox, not %q", pt("O ambiente é produção ou sandbox, e não %q."))
	WalletMisspelt = say3[string, string, string]("wallet_misspelt", "source %s has no wallet %.80q; it has %q",
		page("Source %s has no wallet %.80q, but it has %q. Choose it from the list.", "A origem %s não tem a carteira %.80q, mas tem %q. Escolha-a na lista."))
	BadWallet = say1[string]("bad_wallet", "%.80q cannot be a wallet's name: give the provider's own",
		pt("%.80q não pode ser o nome de uma carteira. Informe o nome como no provedor."))
	WalletNotNew = say4[string, string, ledger.Environment, []string]("wallet_not_new", "source %s has no wallet %.80q in %s; it has %q. If the provider does call one that, add --new-wallet",
		page("That source has no such wallet. Choose one from the list, or tick that it is new.", "Essa origem não tem essa carteira. Escolha uma da lista ou marque que ela é nova."))
)

// Refusals of an import.
var (
	FileRefused = say2[string, Message]("no_wallet", "%s: %s", page("Choose the wallet.", "Selecione a carteira."))
	NoAccount   = say1[int]("no_account", "name the bank account, in up to %d bytes", page("Give the bank account a short name.", "Dê um nome curto à conta bancária."))
	BadSubject  = say1[string]("bad_subject", "a file is a statement, bank or orders, not %q", page("Say what the file holds.", "Informe o conteúdo do arquivo."))
	BadOverlap  = say1[string]("bad_overlap", "--overlap is same or separate, not %.80q",
		page("Say whether they are the same movements or others.", "Informe se são os mesmos movimentos ou outros."))
	ImportTooLong = say1[int]("too_many", "an import may have %d lines; take a shorter period", pt("Uma importação aceita até %d linhas. Use um período menor."))
	FilesTooLong  = say1[int]("too_many", "files given at once may have %d lines in all; give fewer",
		pt("Os arquivos enviados juntos aceitam até %d linhas no total. Envie menos arquivos."))
	BadLine = say1[int]("bad_line", "line %d lacks a date, an amount within the limit, or a partial line's id",
		pt("A linha %d não tem data, ou valor dentro do limite, ou o ID de uma linha parcial."))
	MayBePix = say1[int]("bad_line", "line %d has no description and no end-to-end id, so nothing says whether it is a Pix; export the statement with its descriptions",
		pt("A linha %d não tem histórico nem ID end-to-end, e nada indica se é um Pix. Exporte o extrato com o histórico."))
	LineTooLong = say1[int]("line_too_long", "line %d is too long to be a statement's", pt("A linha %d é longa demais para um extrato."))
	NoPeriod    = say("bad_period", "give both the first and the last day that the file covers, in that order",
		pt("Informe o primeiro e o último dia que o arquivo cobre, nessa ordem."))
)

// Refusals of an acceptance or an adoption.
var (
	AlreadyAccepted = say1[string]("already_accepted", "exception %s is already accepted", pt("A pendência %s já foi aceita."))
	NotAccepted     = say1[string]("not_accepted", "exception %.80q is not accepted; a match or an adoption is taken back with `lastro undo`",
		page("That is not accepted. A match or an adoption is undone under Decisions.", "Essa pendência não foi aceita. Conciliações e lançamentos são desfeitos no Histórico."))
	BadAdoptionKind = say1[[]ledger.Kind]("bad_kind", "a line is adopted as one of %s, and only a correction takes an account",
		page("Choose a kind from the list. Only a correction takes an account.", "Escolha um tipo da lista. Só o ajuste leva conta de contrapartida."))
	CannotAdopt = say2[string, ledger.ExceptionKind]("cannot_adopt", "exception %s is a %s, which has no statement line to adopt",
		page("Only statement lines that are missing in the books, or that differ from them, can be adopted. Nothing was recorded.", "Só dá para lançar linhas do extrato que não constam no razão ou que divergem dele. Nada foi gravado."))
	WrongKind = say3[string, ledger.Money, ledger.Kind]("wrong_kind", "exception %s is of %s, which a %s cannot be",
		page("The line cannot be that kind of operation. Choose another, or Automatic.", "A linha não pode ser desse tipo de operação. Escolha outro ou deixe em Automático."))
	HoldNotOpen = say2[ledger.Money, ledger.Day]("hold_not_open", "no open hold fits the line of %s on %s. Import and adopt the line that opened it, or list the hold in the wallet's opening balance. If it gives back only part of one, supply the outcome with `lastro adjust event`",
		page("No open hold fits that line. Adopt the line that opened it first or, if it gives back only part of one, enter the outcome as a Missing event.",
			"Nenhum bloqueio em aberto corresponde a essa linha. Lance antes a linha que o abriu ou, se a devolução for parcial, informe o desfecho em Evento não recebido."))
	EnteredWhole = say1[string]("entered_whole", "payment %s was entered without this wallet's share; undo that decision first: `lastro explain %[1]s` shows it",
		page("That payment was entered without this wallet's share. Undo that first, under Decisions.", "Esse pagamento foi lançado sem a parte desta carteira. Desfaça isso antes, no Histórico."))
)

// Refusals of a match.
var (
	NothingInException = say1[string]("cannot_match", "exception %s has no line or movement to match with the others",
		pt("A pendência %s não tem linha nem movimento para conciliar com as demais."))
	SeveralPairs   = say2[int, int]("choose", "that would pair %d lines with %d operations; say which line is which operation's", tickExactly)
	NothingToMatch = say("nothing_to_match", "a match needs a line and an operation, or lines that cancel out",
		page("Tick a line and an operation, or lines that cancel out.", "Marque uma linha e uma operação, ou linhas que se anulem."))
	UnknownKey = say2[ledger.Kind, string]("unknown_operation", "the books have no %s %.80q",
		page("The books have no operation %.80[2]q.", "A operação %.80[2]q não existe no razão."))
	UnknownOperation  = say1[string]("unknown_operation", "the books have no operation known as %.80q", pt("A operação %.80q não existe no razão."))
	SeveralOperations = say4[int, string, ledger.Kind, string]("choose", "%d operations are known as %.80q; write KIND:ID or WALLET:KIND:ID, as in %s:%s", tickExactly)
	CannotReplace     = say1[string]("cannot_replace", "decision %s is not an adjustment that stands", pt("A decisão %s não é um ajuste em vigor."))
	UnknownLine       = say("unknown_line", "no one wallet, bank or shop has all of those lines; `lastro resolve show` gives their keys",
		page("Those lines are not all from one wallet, the bank or the shop.", "Essas linhas não são todas de uma mesma carteira, do banco ou da loja."))
	SeveralStatements = say("choose", "several statements have such lines; name the exception as well", tickExactly)
	OperationMatched  = say3[string, ledger.Kind, string]("already_matched", "decision %s already matches %s %s; undo it first",
		page("Decision %s already matches operation %[3]s. Undo it first, under Decisions.", "A decisão %s já concilia a operação %[3]s. Desfaça-a antes, no Histórico."))
	LineMatched  = say1[string]("already_matched", "decision %s already matches one of those lines; undo it first", undoMatchFirst)
	LineAdopted  = say1[string]("already_matched", "decision %s adopted one of those lines; undo it first", undoMatchFirst)
	NothingMoved = say2[ledger.Kind, string]("cannot_match", "%s %s moved no money that those lines could show",
		pt("A operação %[2]s não movimentou dinheiro que essas linhas possam mostrar."))
	NotCancelling = say1[ledger.Money]("not_cancelling", "those lines add up to %s, so they do not cancel out; name the operation that they show",
		page("Those lines add up to %s, so they do not cancel out. Tick the operation that they show.", "Essas linhas somam %s e não se anulam. Marque a operação a que correspondem."))
	OtherWay = say3[ledger.Kind, string, ledger.Money]("other_way", "%s %s moved money the other way than lines of %s",
		pt("A operação %[2]s movimentou dinheiro no sentido oposto ao das linhas de %s."))
	UnlikeAdjustment = say3[ledger.Kind, string, string]("other_way", "%s %s did not move money in the wallet, and the way, that decision %s did",
		pt("A operação %[2]s não movimentou dinheiro na mesma carteira e no mesmo sentido que a decisão %s."))
)

// Refusals of an opening balance or an adjustment.
var (
	OpeningInFuture = say("bad_time", "an opening balance is of a time that has passed; a date stands for its end, so for today give the time too",
		pt("O saldo implantado é de um momento que já passou. Uma data vale pelo fim do dia; para hoje, informe também a hora."))
	AlreadyOpened = say2[ledger.Wallet, string]("already_opened", "%s has an opening balance; undo decision %s to enter another",
		pt("A carteira %s já tem saldo implantado. Desfaça a decisão %s para lançar outro."))
	BadHold = say1[[]ledger.Cause]("bad_hold", "each hold is a withdrawal or one of %s, with an id of its own and an amount above zero",
		page("Each hold needs an id of its own and an amount above zero.", "Cada bloqueio precisa de um ID próprio e de um valor maior que zero."))
	InFuture      = say("bad_time", "give a date or time that is not in the future", pt("Informe uma data que não esteja no futuro."))
	BeforeOpening = say3[ledger.Wallet, ledger.Instant, string]("before_opening", "the opening balance of %s at %s already includes that time; date this after it, or undo decision %s and enter the right opening balance",
		pt("O saldo implantado de %s, em %s, já inclui esse momento. Use uma data posterior, ou desfaça a decisão %s e lance o saldo certo."))
	BadTransferAmount = say("bad_amount", "a transfer's amount is above zero, and its fee is not negative",
		pt("O valor de uma transferência é maior que zero, e a tarifa não é negativa."))
	BadTransfer = say("bad_transfer", "a transfer is between two wallets of one environment",
		page("A transfer is between two different wallets of one environment.", "A transferência é entre duas carteiras diferentes, do mesmo ambiente."))
	BadAccount   = say1[[]ledger.Account]("bad_account", "a correction posts against one of %s", page("Choose an account from the list.", "Escolha uma conta da lista."))
	NoCorrection = say("bad_amount", "give the amount: negative to take money out", pt("Informe o valor: negativo para tirar dinheiro."))
	IDTooLong    = say1[int]("too_long", "an id or a reference may have %d bytes", pt("Um ID ou uma referência aceita %d bytes."))
	NoEffect     = say2[ledger.Kind, string]("no_effect", "that would change nothing in %s %s; check its amount and its state with `lastro explain`",
		page("That would change nothing. Check the operation's amount and state.", "Isso não mudaria nada. Confira o valor e a situação da operação."))
)

// Refusals of an event entered by hand.
var (
	BadEvent = say2[ledger.Kind, []ledger.Step]("bad_event", "give the provider's id, the operation's kind and a step that it can take; a %s has %s",
		page("Give the provider's id, the kind of operation and what happened. For %s, that is one of: %s.", "Informe o ID no provedor, o tipo de operação e a situação. Para %s, as situações são: %s."))
	SignedAmount = say("bad_amount", "give the amount and the fee without a sign: the kind says which way they go",
		pt("Informe o valor e a tarifa sem sinal: o tipo de operação diz o sentido."))
	FeeAboveAmount = say2[ledger.Money, ledger.Money]("fee_above_amount", "the fee, %s, is more than the amount, %s", pt("A tarifa, %s, é maior que o valor, %s."))
	BadShare       = say("bad_share", "a share is of a payment, goes to another wallet of its account, and is above zero; together they take no more than the amount less the fee",
		pt("Cada parte é de um pagamento, vai para outra carteira da mesma conta e é maior que zero. A soma não pode passar do valor menos a tarifa."))
	HoldAdopted = say3[string, ledger.Money, string]("hold_adopted", "the books have no dispute %.80q, but they have an open hold of %s that was adopted with no id. To end that one, give %s as the id. If this is another, supply its step open first",
		page("An open hold of %[2]s was adopted with no id. To end it, give %s as the id. If this is another dispute, enter its opening first.", "Há um bloqueio de %[2]s em aberto, lançado sem ID. Para encerrá-lo, informe %s como ID. Se for outra disputa, lance antes a abertura."))
	AlreadyBooked = say3[ledger.Kind, string, ledger.Step]("already_booked", "%s %s is already %s in the books",
		page("The books already have that event.", "Esse evento já está no razão."))
	NotWholeAmount = say("bad_amount", "this takes the place of an adopted line, so give the whole amount", pt("Este evento substitui uma linha lançada; informe o valor inteiro."))
	BeforeOriginal = say3[ledger.Kind, string, ledger.Instant]("out_of_sequence", "%s %s is of %s, and nothing can be taken back before that",
		pt("A operação %[2]s é de %s, e nada pode ser devolvido antes disso."))
	EndsBeforeStart = say3[ledger.Kind, string, ledger.Instant]("out_of_sequence", "%s %s began at %s, and cannot end before that",
		pt("A operação %[2]s começou em %s e não pode terminar antes disso."))
	StartsAfterEnd = say3[ledger.Kind, string, ledger.Instant]("out_of_sequence", "%s %s ended at %s, and cannot begin after that",
		pt("A operação %[2]s terminou em %s e não pode começar depois disso."))
)

// Refusals of a fee schedule.
var (
	BadFeeKind    = say2[[]ledger.Kind, ledger.Kind]("bad_kind", "a schedule prices one of %s, not %q", page("Choose a kind from the list.", "Escolha um tipo da lista."))
	NoFirstDay    = say("no_day", "give the day from which the schedule holds", pt("Informe o início da vigência."))
	BadFee        = say("bad_amount", "no part of a fee may be negative, nor its percentage above 100", pt("Nenhuma parte da tarifa pode ser negativa, e o percentual vai até 100."))
	CapBelowFloor = say("bad_amount", "the cap is below the floor", pt("O máximo é menor que o mínimo."))
)

// Refusals of a void.
var (
	BadVoid       = say("bad_void", "name deliveries either by position, or by secret and time", page("Say which delivery to disown.", "Informe qual webhook anular."))
	NothingToVoid = say("nothing_to_void", "that names no delivery that still stands; `lastro explain` shows each one's position and secret",
		page("That delivery is already disowned.", "Esse webhook já foi anulado."))
	NoVoidPeriod = say("bad_period", "say from when the secret is not to be trusted, and end after that",
		pt("Informe desde quando o segredo não é confiável, e um fim posterior a isso."))
	NotInDelivery = say2[string, string]("not_in_delivery", "the delivery at position %s has no operation %q; `lastro explain %[1]s` lists those that it has",
		page("The delivery at position %s has no operation %q.", "O webhook da posição %s não tem a operação %q."))
	OnlyRepeats = say1[string]("only_repeats", "the delivery at position %s only repeats operations that came before; name the one to void with --operation",
		page("The delivery at position %s only repeats operations that came before. Say which one to disown.", "O webhook da posição %s só repete operações anteriores. Informe qual anular."))
	BadRedate       = say("bad_redate", "the hours are 3, -3 or 0, and the period must end after it begins", pt("As horas são 3, -3 ou 0, e o período deve terminar depois de começar."))
	UnknownDelivery = say1[string]("unknown_delivery", "the log has no delivery at position %s", pt("Não há webhook na posição %s do log."))
)

// Refusals of a close.
var (
	NoMonth       = say("no_month", "name the month, such as 2026-09", page("Say which month.", "Informe o mês."))
	AlreadyClosed = say1[ledger.Month]("already_closed", "%s is already closed", pt("O mês de %s já está fechado."))
	MonthNotOver  = say1[ledger.Month]("month_not_over", "%s has not ended", page("The month can be closed once it has ended.", "O mês poderá ser fechado depois que terminar."))
	OutOfOrder    = say1[ledger.Month]("out_of_order", "months close in order: close %s first", pt("Os meses fecham em ordem. Feche %s primeiro."))
	MonthNotClean = say3[ledger.Month, int, int]("month_not_clean", "%s is not reconciled (open exceptions: %d, unchecked days: %d); `lastro close %[1]s --dry-run` lists them. Resolve them, or give a reason to close it as it is",
		page("The month is not reconciled. Clear what is open, or give a reason.", "O mês não está conciliado. Resolva o que está pendente ou justifique."))
)

// Refusals of an undo.
var (
	HasDependents = say2[string, string]("has_dependents", "these decisions adopted or matched lines of import %s: %s. Undo them first, or add --with-dependents",
		page("Lines of this import were adopted or matched. Undo those decisions with it, or before it.", "Há linhas deste arquivo lançadas ou conciliadas. Desfaça essas decisões junto com ele, ou antes."))
	AlreadyUndone  = say2[string, string]("already_undone", "decision %s was already undone, by %s", pt("A decisão %s já foi desfeita, pela decisão %s."))
	UndoIsFinal    = say("undo_is_final", "an undo cannot be undone; make the decision again", pt("Uma reversão não pode ser desfeita. Registre a decisão de novo."))
	CloseNotLatest = say1[ledger.Month]("close_not_latest", "only the latest close can be undone, which is that of %s",
		pt("Só o último fechamento pode ser desfeito, que é o de %s."))
	CloseIsFinal = say4[ledger.Month, ledger.Kind, string, ledger.Month]("close_is_final", "%s stays closed: %s %s has been booked late because of it. `lastro report late --month %s` lists all such",
		page("%s stays closed: operation %[3]s has been booked late because of it.", "O mês de %s não reabre: a operação %[3]s foi lançada como extemporânea por causa dele."))
)

// What the console says alike of several.
var (
	tickExactly    = page("More than one fits. Open the exception, and tick exactly the line and the operation.", "Há mais de uma possibilidade. Abra a pendência e marque exatamente a linha e a operação.")
	undoMatchFirst = page("One of those lines is already matched or adopted. Undo that first, under Decisions.", "Uma dessas linhas já foi conciliada ou lançada. Desfaça isso antes, no Histórico.")
)
