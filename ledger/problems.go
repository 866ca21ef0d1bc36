package ledger

// kindOfProblem is an ExceptionKind and its name on a page.
type kindOfProblem struct {
	code ExceptionKind
	name Words
}

var problems []Problem

// Problems lists every problem. The caller must not change the result.
func Problems() []Problem { return problems }

// declare is all that a problem needs to be listed, counted, stored and shown in both languages.
// Advice is for the command line and may name commands; onPage names the console's buttons instead.
func declare(code string, kind kindOfProblem, what Words, advice string, onPage Words) Problem {
	problem := Problem{kind.code, code, what.English, advice, &ProblemWords{kind.name, what, onPage}}
	problems = append(problems, problem)
	return problem
}

// The kinds that several problems share.
var (
	unreadableKind         = kindOfProblem{"unreadable", Words{"Unreadable", "Ilegível"}}
	feeMissingKind         = kindOfProblem{"fee_missing", Words{"Fee not given", "Tarifa não informada"}}
	unconfirmedKind        = kindOfProblem{"unconfirmed", Words{"Figures to confirm", "Valores a confirmar"}}
	amountsDisagreeKind    = kindOfProblem{"amounts_disagree", Words{"Figures do not add up", "Valores não fecham"}}
	conflictKind           = kindOfProblem{"conflict", Words{"Conflicting deliveries", "Webhooks conflitantes"}}
	outcomeUnknownKind     = kindOfProblem{"outcome_unknown", Words{"Outcome unknown", "Desfecho desconhecido"}}
	missingInStatementKind = kindOfProblem{"missing_in_statement", Words{"Missing in the statement", "Não consta no extrato"}}
	amountMismatchKind     = kindOfProblem{"amount_mismatch", Words{"Amounts differ", "Valor divergente"}}
	ambiguousMatchKind     = kindOfProblem{"ambiguous_match", Words{"Ambiguous match", "Conciliação ambígua"}}
	negativeBalanceKind    = kindOfProblem{"negative_balance", Words{"Negative balance", "Saldo negativo"}}
	fundsBlockedKind       = kindOfProblem{"funds_blocked", Words{"Blocked funds", "Saldo bloqueado"}}
	balanceMismatchKind    = kindOfProblem{"balance_mismatch", Words{"Balances differ", "Saldo divergente"}}
)

// The problems that deliveries can show. Treat them as constants.
var (
	BodyUnreadable = declare("body_unreadable", unreadableKind,
		Words{"A record could not be read, so nothing was booked.", "Um registro não pôde ser lido, e nada foi lançado."},
		"Read it with `lastro explain --raw`. If money moved, adopt its statement line or enter a correction; then accept this.",
		Words{"Open the reference and show the raw body. If money moved, adopt its statement line or enter a Correction; then Accept this.", "Abra a referência e veja o conteúdo original. Se houve movimento, lance a linha do extrato ou um Ajuste de saldo; depois clique em Aceitar."})
	NoAmount = declare("no_amount", unreadableKind,
		Words{"A withdrawal completed with no amount, and its opening event has not come.", "Um saque foi concluído sem valor, e o evento de abertura não chegou."},
		"Resend the opening event from the provider, or adopt the statement line.",
		Words{"Have the provider resend the opening event, or import the statement and adopt its line.", "Peça ao provedor o reenvio do evento de abertura, ou importe o extrato e lance a linha no razão."})
	EventUnknown = declare("event_unknown", kindOfProblem{"unknown_event", Words{"Unknown event", "Evento desconhecido"}},
		Words{"The provider sent an event that Lastro does not know, so nothing was booked.", "O provedor enviou um evento que o Lastro não conhece, e nada foi lançado."},
		"Check whether it moves money. If it does, adopt its statement line; then accept this.",
		Words{"Open the reference and check whether it moves money. If it does, adopt its statement line; then Accept this.", "Abra a referência e veja se o evento movimenta dinheiro. Se sim, lance a linha do extrato no razão; depois clique em Aceitar."})
	NoFee = declare("no_fee", feeMissingKind,
		Words{"The event gave no fee, so it was booked with none.", "O evento não informou a tarifa e foi lançado sem ela."},
		"Import the wallet's statement: a line that agrees clears this, and adopting one that differs books the fee. Or give it with `lastro adjust event --fee`.",
		Words{"Import the wallet's statement: a line that agrees clears this, and adopting one that differs books the fee. Or give the fee as a Missing event.",
			"Importe o extrato da carteira: uma linha igual encerra a pendência; lançar uma diferente registra a tarifa. Ou informe a tarifa em Evento não recebido."})
	AdoptedWithoutFee = declare("adopted_without_fee", feeMissingKind,
		Words{"An adopted line gave no fee, and this source charges fees. It was booked with none.", "A linha lançada não informa tarifa, e esta origem cobra tarifas. Foi lançada sem tarifa."},
		"Look it up at the provider and give its amount and fee with `lastro adjust event`, or accept this if it was free.",
		Words{"Look it up at the provider and enter its amount and fee as a Missing event, or Accept this if it was free.", "Consulte no provedor e informe valor e tarifa em Evento não recebido, ou clique em Aceitar se não houve tarifa."})
	TimeUnread = declare("time_unread", kindOfProblem{"time_unreadable", Words{"Unreadable time", "Horário ilegível"}},
		Words{"An event's time could not be read, so it is dated by when it was sent or received.", "Não foi possível ler o horário do evento; vale o do envio ou do recebimento."},
		"Import the wallet's statement: a line of the same day clears this. Otherwise give the right time with `lastro adjust event --at`.",
		Words{"Import the wallet's statement: a line of the same day clears this. Otherwise enter the right time as a Missing event.", "Importe o extrato da carteira: uma linha do mesmo dia encerra a pendência. Se não, informe o horário certo em Evento não recebido."})
	FiguresAssumed = declare("figures_assumed", unconfirmedKind,
		Words{"A field that the provider does not document is absent, inconsistent or of unknown effect, so the figures booked are assumed.", "Um campo que o provedor não documenta está ausente, inconsistente ou tem efeito desconhecido; os valores lançados são presumidos."},
		"Import the wallet's statement: a line that agrees clears this, and one that differs raises an exception to adopt.",
		Words{"Import the wallet's statement: a line that agrees clears this, and one that differs raises an exception to adopt.", "Importe o extrato da carteira: uma linha igual encerra a pendência; uma diferente gera outra, para lançar no razão."})
	PartialReturn = declare("partial_return", unconfirmedKind,
		Words{"A withdrawal came back with another amount than it sent. The provider does not document such an event's figures.", "Um saque voltou com valor diferente do enviado. O provedor não documenta os valores desse evento."},
		"Import the wallet's statement: a line that agrees clears this, and one that differs raises an exception to adopt.",
		Words{"Import the wallet's statement: a line that agrees clears this, and one that differs raises an exception to adopt.", "Importe o extrato da carteira: uma linha igual encerra a pendência; uma diferente gera outra, para lançar no razão."})
	SplitIncomplete = declare("split_incomplete", kindOfProblem{"split_incomplete", Words{"Incomplete split", "Split incompleto"}},
		Words{"Only some wallets' lines of a split payment were adopted, and the difference is in suspense.", "Só parte das linhas de um pagamento com split foi lançada, e a diferença está em valores a identificar."},
		"Import the other wallets' statements and adopt their lines of this payment. Or, as you must if the lines have no id, give all of it with `lastro adjust event payment --share`.",
		Words{"Import the other wallets' statements and adopt their lines of this payment. Or, as you must if the lines have no id, enter all of it, with its split, as a Missing event.",
			"Importe os extratos das outras carteiras e lance as linhas deste pagamento. Ou, como é preciso se as linhas não têm ID, informe-o inteiro, com o split, em Evento não recebido."})
	NoHoldAmount = declare("no_hold_amount", kindOfProblem{"hold_unknown", Words{"Hold of unknown amount", "Bloqueio sem valor"}},
		Words{"A dispute is open and the provider did not say how much it holds.", "Há uma disputa aberta, e o provedor não informou quanto bloqueou."},
		"Look the dispute up at the provider, and adopt the statement's block line if there is one.",
		Words{"Look the dispute up at the provider, and adopt the statement's block line if there is one. Otherwise Accept this.", "Consulte a disputa no provedor e, se o extrato tiver a linha do bloqueio, lance-a no razão. Se não tiver, clique em Aceitar."})
	FiguresDoNotAdd = declare("figures_do_not_add", amountsDisagreeKind,
		Words{"The amount is not the fee plus the net. The wallet was booked as stated and the gap went to suspense.", "O bruto não é igual ao líquido mais a tarifa. A diferença foi para valores a identificar."},
		"Ask the provider which figure is right, and enter a correction against suspense if the wallet is off; then accept this.",
		Words{"Ask the provider which figure is right. If the wallet is off, enter a Correction against suspense; then Accept this.", "Confirme o valor com o provedor. Se a carteira estiver errada, lance um Ajuste de saldo contra valores a identificar; depois clique em Aceitar."})
	NetExceeded = declare("net_exceeded", amountsDisagreeKind,
		Words{"The split or the fee takes more than the payment brought. The wallets were booked as stated.", "O split ou a tarifa supera o valor do pagamento. Foi lançado como informado."},
		"Import each wallet's statement and adopt any difference that it shows; then accept this.",
		Words{"Compare each wallet's statement with the books. If they agree, Accept this.", "Compare o extrato de cada carteira com o razão. Se baterem, clique em Aceitar."})
	OtherFigures = declare("other_figures", conflictKind,
		Words{"The same event came again with other figures. The earliest stands.", "O mesmo evento chegou de novo com outros valores. Vale o mais antigo."},
		"Compare the deliveries with `lastro explain`, and void the wrong one.",
		Words{"Open the reference and compare the deliveries. Show the wrong one's raw body, and disown it there.", "Abra a referência e compare os webhooks. Veja o conteúdo original do que está errado e anule-o por lá."})
	TooManyDeliveries = declare("too_many_deliveries", conflictKind,
		Words{"The same event came in more than 1,000 different bodies. The earliest stands, and only the 1,001 earliest were compared.", "O mesmo evento chegou em mais de 1.000 versões diferentes. Vale a mais antiga."},
		"See where they come from with `lastro explain`. If they are forged, void them by their secret; otherwise accept this.",
		Words{"Open the reference and see where they come from. If they are forged, have them disowned by their secret; otherwise Accept this.", "Abra a referência e veja de onde vêm. Se forem forjados, peça que sejam anulados pelo segredo; senão, clique em Aceitar."})
	RecordsLost = declare("records_lost", kindOfProblem{"records_lost", Words{"Records lost", "Registros perdidos"}},
		Words{"Records of this day may be lost from the log: no copy of their frames was left when it was restored.", "Registros deste dia podem ter sido perdidos: não restava cópia deles quando o log foi restaurado."},
		"Have the provider resend the day's webhooks, or import every wallet's statement for it and adopt what is missing. Repeat any import or decision made then, and accept this.",
		Words{"Have the provider resend the day's webhooks, or import every wallet's statement for it and adopt what is missing. Repeat any import or decision made then, and Accept this.",
			"Peça ao provedor o reenvio dos webhooks do dia, ou importe o extrato de cada carteira e lance o que falta. Refaça as importações e decisões daquele dia e clique em Aceitar."})
	RivalOutcomes = declare("rival_outcomes", conflictKind,
		Words{"The operation has rival outcomes. The latest stands.", "A operação tem desfechos contraditórios. Vale o mais recente."},
		"Check the outcome at the provider, and void the wrong delivery.",
		Words{"Check the outcome at the provider. Open the reference, show the wrong delivery's raw body, and disown it there.", "Confirme o desfecho no provedor. Abra a referência, veja o conteúdo original do webhook errado e anule-o por lá."})
	OutcomeDiffers = declare("outcome_differs", conflictKind,
		Words{"The outcome's figures differ from what was held. Exactly the hold was released.", "O desfecho traz valores diferentes do bloqueio. Foi baixado só o que estava bloqueado."},
		"Import the wallet's statement and adopt any difference that it shows; then accept this.",
		Words{"Import the wallet's statement and adopt any difference that it shows; then Accept this.", "Importe o extrato da carteira e lance no razão a diferença que houver; depois clique em Aceitar."})
	TwoSources = declare("two_sources", conflictKind,
		Words{"The same operation came under two sources and is booked in both.", "A mesma operação chegou por duas origens e está lançada nas duas."},
		"Give each provider account one source, and void the deliveries under the other.",
		Words{"Have each provider account send to one source. Open the reference, and disown the deliveries under the other.", "Cada conta do provedor deve enviar para uma só origem. Abra a referência e anule os webhooks da origem errada."})
	OwnPayout = declare("own_payout", conflictKind,
		Words{"This receipt has the end-to-end id of one of our own payouts, so money that was ours already is booked as revenue.",
			"Este recebimento tem o ID end-to-end de um saque nosso: dinheiro que já era nosso está lançado como receita."},
		"Find its delivery with `lastro explain`, and `lastro void` it with --operation. Then pull or import the statement and adopt its line, which goes against payouts.",
		Words{"Open the reference and disown its delivery. Then pull or import the statement and adopt its line, which goes against Payouts.",
			"Abra a referência e anule o webhook. Depois consulte o provedor ou importe o extrato e lance a linha, que vai contra Saques."})
	OpeningHoldsWrong = declare("opening_holds_wrong", conflictKind,
		Words{"The held balance is not the sum of the open holds, so the opening balance left out or misstated a hold.", "O saldo bloqueado não é a soma dos bloqueios em aberto: a implantação de saldo omitiu um bloqueio ou errou o valor dele."},
		"Undo the opening balance, and enter it again with exactly the holds that were open at its instant.",
		Words{"Undo the Opening balance, and enter it again with exactly the holds that were open at its instant.", "Desfaça a Implantação de saldo e refaça-a com os bloqueios que estavam em aberto naquele instante."})
	FundsBlocked = declare("funds_blocked", fundsBlockedKind,
		Words{"The provider has blocked money in this wallet, and has not released it.", "O provedor bloqueou dinheiro nesta carteira e ainda não o liberou."},
		"Answer the case at the provider, then accept this. If the money was taken for good, enter that with `lastro adjust event block --step lost`.",
		Words{"Answer the case at the provider; then Accept this. If the money was taken for good, enter a lost block as a Missing event.",
			"Responda ao caso no provedor; depois clique em Aceitar. Se o valor foi perdido, lance um bloqueio perdido em Evento não recebido."})
	ReleasedUnblocked = declare("released_unblocked", fundsBlockedKind,
		Words{"More was released in this wallet than the books have as blocked.", "Foi liberado nesta carteira mais do que o razão tem como bloqueado."},
		"Pull or import the wallet's statement, and adopt the block's line. If the block is older than the opening balance, accept this.",
		Words{"Pull or import the wallet's statement, and adopt the block's line. If the block is older than the Opening balance, Accept this.",
			"Consulte o provedor ou importe o extrato da carteira e lance a linha do bloqueio. Se ele é anterior à Implantação de saldo, clique em Aceitar."})
	NoResult = declare("no_result", outcomeUnknownKind,
		Words{"A dispute closed with no readable result, so its hold stays.", "Uma disputa foi encerrada sem resultado legível, e o bloqueio continua."},
		"Look the result up at the provider, and adopt the statement line that ends the hold.",
		Words{"Look the result up at the provider, and enter it as a Missing event.", "Consulte o resultado no provedor e lance-o em Evento não recebido."})
	NoLossAmount = declare("no_loss_amount", outcomeUnknownKind,
		Words{"A dispute was lost and no event says for how much.", "Uma disputa foi perdida, e nenhum evento informa o valor."},
		"Look the amount up at the provider, and adopt its statement line.",
		Words{"Look the amount up at the provider, import the statement and adopt its line.", "Consulte o valor no provedor, importe o extrato e lance a linha no razão."})
	NoOriginal = declare("no_original", kindOfProblem{"orphan", Words{"No original operation", "Sem operação original"}},
		Words{"A refund, reversal or dispute refers to an operation that is not in the books.", "Uma devolução ou disputa se refere a uma operação que não está no razão."},
		"Import the statement that has its original and adopt that line; if the line does not give the id shown here, then accept this. If the original is older than the books, enter the wallet's opening balance.",
		Words{"Import the statement that has its original and adopt that line; if the line does not give the id shown here, then Accept this. If the original is older than the books, enter the wallet's Opening balance.",
			"Importe o extrato com a operação original e lance a linha; se ela não trouxer o ID mostrado aqui, clique depois em Aceitar. Se a original for anterior ao razão, faça a Implantação de saldo da carteira."})
	TooMuchTaken = declare("too_much_taken", kindOfProblem{"over_refunded", Words{"Refunded too much", "Devolvido a maior"}},
		Words{"More was taken back than the operation moved.", "O total devolvido supera o valor da operação."},
		"Compare its refunds, disputes and reversals with `lastro explain`, and take it up with the provider.",
		Words{"Open the reference to see its refunds and disputes, and take it up with the provider; then Accept this.", "Abra a referência para ver as devoluções e disputas e conteste com o provedor; depois clique em Aceitar."})
	BelowZero = declare("below_zero", negativeBalanceKind,
		Words{"The wallet's available balance is below zero.", "O saldo disponível da carteira está negativo."},
		"If it had money before Lastro, import its first statement and run `lastro adjust openings-from-statements`, or use `lastro adjust opening`. Otherwise reconcile it, or fund it.",
		Words{"If the wallet had money before Lastro, enter its Opening balance, or take it from its first statement under Adjustments. Otherwise reconcile it, or fund it.",
			"Se a carteira já tinha saldo antes do Lastro, faça a Implantação de saldo, ou use Saldos iniciais pelos extratos. Se não, concilie a carteira ou faça um aporte."})
	SellerOwesUs = declare("seller_owes_us", negativeBalanceKind,
		Words{"The seller's wallet is below zero, so the seller owes us.", "A carteira do vendedor está negativa, e ele nos deve esse valor."},
		"If it had money before Lastro, import its first statement and run `lastro adjust openings-from-statements`, or use `lastro adjust opening`. Otherwise collect it, or accept this until later sales cover it.",
		Words{"If the wallet had money before Lastro, enter its Opening balance, or take it from its first statement under Adjustments. Otherwise collect it, or Accept this until later sales cover it.",
			"Se a carteira já tinha saldo antes do Lastro, faça a Implantação de saldo, ou use Saldos iniciais pelos extratos. Se não, cobre o vendedor, ou clique em Aceitar até que novas vendas cubram o valor."})
)

// The problems that reconciliation raises. Treat them as constants.
var (
	LineNotBooked = declare("line_not_booked", kindOfProblem{"missing_in_books", Words{"Missing in the books", "Não consta no razão"}},
		Words{"The provider shows a movement that the books do not have.", "O provedor mostra um movimento que não está no razão."},
		"Have the webhook resent, or bring the line in with `lastro resolve adopt`.",
		Words{"Have the provider resend the webhook, or choose Adopt into the books.", "Peça ao provedor o reenvio do webhook ou clique em Lançar no razão."})
	NotOnStatement = declare("not_on_statement", missingInStatementKind,
		Words{"The books have a movement that the provider's statement does not show.", "O razão tem um movimento que não aparece no extrato do provedor."},
		"Check that the statement is whole. If its line is there under another date, pair them with `lastro resolve match`. If the webhook was a test or forged, disown it with `lastro void`.",
		Words{"Check that the statement is whole. If the webhook was a test or forged, open the operation, show its raw body and disown it there.", "Confira se o extrato está completo. Se o webhook foi teste ou fraude, abra a operação, veja o conteúdo original e anule-o por lá."})
	AdoptedWithoutLine = declare("adopted_without_line", missingInStatementKind,
		Words{"The books have an adopted line whose import was withdrawn.", "O razão tem o lançamento de uma linha cujo arquivo foi retirado."},
		"Import that statement again, or take the adoption back with `lastro undo`.",
		Words{"Import that statement again, or undo the adoption.", "Importe o extrato de novo ou desfaça o lançamento."})
	AdoptedApart = declare("adopted_apart", conflictKind,
		Words{"The lines of a split payment were adopted as separate money, so receipts and fees are wrong.", "As linhas de um pagamento com split foram lançadas em separado; receitas e tarifas estão erradas."},
		"Take the adoption back with `lastro undo`, then adopt the lines again.",
		Words{"Undo the adoption, then adopt the lines again.", "Desfaça o lançamento e lance as linhas de novo."})
	PayoutNotAtBank = declare("payout_not_at_bank", missingInStatementKind,
		Words{"A payout left the wallet and is not on the bank's statement.", "Um saque saiu da carteira e não aparece no extrato bancário."},
		"Import the account that it went to, match it by hand, or accept it if it paid someone else.",
		Words{"Import the statement of the account that it went to, Match by hand, or Accept it if it paid someone else.", "Importe o extrato da conta de destino, use Conciliar manualmente ou, se foi pagamento a terceiro, clique em Aceitar."})
	LineDiffers = declare("line_differs", amountMismatchKind,
		Words{"The provider's statement and the books give one movement different amounts.", "O extrato e o razão trazem valores diferentes para o mesmo movimento."},
		"Ask the provider which is right. If the statement is, book the difference with `lastro resolve adopt`.",
		Words{"Ask the provider which is right. If the statement is, Adopt into the books records the difference.", "Confirme o valor com o provedor. Se o extrato estiver certo, Lançar no razão registra a diferença."})
	BankDiffers = declare("bank_differs", amountMismatchKind,
		Words{"The bank received another amount than the payout sent.", "O valor que caiu no banco é diferente do valor do saque."},
		"Ask the bank or the provider for the difference, then accept this.",
		Words{"Ask the bank or the provider for the difference; then Accept this.", "Cobre a diferença do banco ou do provedor; depois clique em Aceitar."})
	OrderDiffers = declare("order_differs", amountMismatchKind,
		Words{"An order was paid with another amount than it asks for.", "O valor pago é diferente do valor do pedido."},
		"Correct the order and import it again. Or charge or refund the difference, then accept this.",
		Words{"Charge or refund the difference and Accept this, or correct the order and import it again.", "Cobre ou devolva a diferença e clique em Aceitar, ou corrija o pedido e importe de novo."})
	SeveralFit = declare("several_fit", ambiguousMatchKind,
		Words{"Lines and movements of one amount could be paired in more than one way, so none was.", "Há mais de um par possível entre linhas e movimentos de mesmo valor."},
		"Pair them with `lastro resolve match`, or import a file that has ids.",
		Words{"Tick a line and its operation and choose Match by hand, or import a file that has ids.", "Marque uma linha e a operação dela e clique em Conciliar manualmente, ou importe um arquivo com IDs."})
	CountedTwice = declare("counted_twice", kindOfProblem{"counted_twice", Words{"Counted twice", "Lançado em duplicidade"}},
		Words{"An adopted line's webhook seems to have come since, and the books count both.", "O webhook de uma linha já lançada parece ter chegado, e o razão conta os dois."},
		"If they are the same money, confirm it with `lastro resolve match`, which reverses the adoption.",
		Words{"If they are the same money, choose Match by hand, which reverses the adoption. If not, Accept this.", "Se for o mesmo dinheiro, clique em Conciliar manualmente, o que estorna o lançamento do extrato. Se não for, clique em Aceitar."})
	BalanceDiffers = declare("balance_differs", balanceMismatchKind,
		Words{"The provider's available balance differs from the books by more than the open items explain.", "O saldo no provedor difere do razão além do que as pendências explicam."},
		"If the wallet had money before Lastro, enter it with `lastro adjust opening`; otherwise import the statement of the days before.",
		Words{"Follow the steps below, which have the date and the amount.", "Siga os passos abaixo, que trazem a data e o valor."})
	HeldDiffers = declare("held_differs", balanceMismatchKind,
		Words{"The provider holds another amount than the books do.", "O valor bloqueado no provedor difere do razão."},
		"Compare the open holds with the provider's, and supply the missing event with `lastro adjust event`.",
		Words{"Compare Holds and disputes with the provider's list, and enter what is lacking as a Missing event.", "Compare Bloqueios e disputas com a lista do provedor e lance o que falta em Evento não recebido."})
	BlockUnannounced = declare("block_unannounced", fundsBlockedKind,
		Words{"The provider has blocked money and sends no event for that, so the books have it as available.", "O provedor bloqueou dinheiro e não envia evento para isso; o razão o tem como disponível."},
		"Answer the case at the provider, then accept this. It clears at the first pull after the block ends.",
		Words{"Answer the case at the provider; then Accept this. It clears at the first pull after the block ends.",
			"Responda ao caso no provedor; depois clique em Aceitar. A pendência some na primeira consulta após o fim do bloqueio."})
	ClockOff = declare("clock_off", kindOfProblem{"clock_offset", Words{"Times in the wrong zone", "Horários no fuso errado"}},
		Words{"This source's times are steadily three hours from their receipt, as when Brasília's time is labelled UTC. Money near midnight is on the wrong day.",
			"Os horários desta origem diferem sempre três horas do recebimento, como quando a hora de Brasília vem marcada como UTC. O que ocorre perto da meia-noite fica no dia errado."},
		"Compare one Pix with its receipt. If the time is wrong, correct them all with `lastro redate`; if not, accept this.",
		Words{"Compare one Pix with its receipt. If the time is wrong, correct them all with the form below; if not, Accept this.",
			"Compare um Pix com o comprovante. Se o horário estiver errado, corrija todos pelo formulário abaixo; se não, clique em Aceitar."})
	OrderUnpaid = declare("order_unpaid", kindOfProblem{"order_unpaid", Words{"Order without payment", "Pedido sem pagamento"}},
		Words{"The shop has an order as paid, and the books have no payment for it.", "A loja dá o pedido como pago, mas não há pagamento no razão."},
		"Look it up at the provider. If it was paid, adopt its statement line; if not, cancel the order and import or post it again.",
		Words{"Look it up at the provider. If it was paid, adopt its statement line; if not, stop the order and Accept this.", "Consulte no provedor. Se foi pago, lance a linha do extrato no razão; se não, suspenda o pedido e clique em Aceitar."})
	NoOrder = declare("no_order", kindOfProblem{"payment_without_order", Words{"Payment without order", "Pagamento sem pedido"}},
		Words{"A payment came in for which the shop has no order.", "Entrou um pagamento sem pedido correspondente na loja."},
		"Find the order and import it, or refund the payer.",
		Words{"Find the order and import it, or refund the payer and Accept this.", "Localize o pedido e importe-o, ou devolva o valor ao pagador e clique em Aceitar."})
	PaidTwice = declare("paid_twice", kindOfProblem{"paid_twice", Words{"Paid twice", "Pago em duplicidade"}},
		Words{"An order that was already paid was paid again.", "Um pedido que já estava pago foi pago de novo."},
		"Refund this payment; the refund's webhook clears this. If it was refunded already, accept this.",
		Words{"Refund this payment at the provider; then Accept this.", "Devolva este pagamento pelo provedor; depois clique em Aceitar."})
	OrderInTwoWallets = declare("order_in_two_wallets", ambiguousMatchKind,
		Words{"Payments to different wallets give one order's number. They may be two shops' orders.", "Pagamentos em carteiras diferentes trazem o mesmo número de pedido. Podem ser pedidos de duas lojas."},
		"If so, undo the import and import each shop's orders with --source, and --wallet if need be. If one order was paid twice, refund this payment.",
		Words{"If so, withdraw the import and import each shop's orders, saying what they are paid through. If one order was paid twice, refund this payment.",
			"Nesse caso, retire o arquivo e importe os pedidos de cada loja, informando por onde são pagos. Se um pedido foi pago duas vezes, devolva este pagamento."})
	FeeDiffers = declare("fee_differs", kindOfProblem{"fee_mismatch", Words{"Fee differs", "Tarifa divergente"}},
		Words{"The fee charged is not the one in the contract.", "A tarifa cobrada não é a do contrato."},
		"Claim the difference from the provider and accept this, or enter the new schedule with `lastro fees set`.",
		Words{"Claim the difference from the provider and Accept this, or enter the new rate under Fee schedules.", "Cobre a diferença do provedor e clique em Aceitar, ou cadastre o novo valor na Tabela de tarifas."})
	PayoutOverdue = declare("payout_overdue", kindOfProblem{"payout_overdue", Words{"Payout overdue", "Saque em atraso"}},
		Words{"A withdrawal has had no outcome for more than a day.", "Um saque está há mais de um dia sem desfecho."},
		"Look it up at the provider. If it ended, supply the outcome with `lastro adjust event`.",
		Words{"Look it up at the provider. If it ended, enter the outcome as a Missing event.", "Consulte no provedor. Se já terminou, lance o desfecho em Evento não recebido."})
	DisputeOpen = declare("dispute_open", kindOfProblem{"dispute_open", Words{"Open dispute", "Disputa em aberto"}},
		Words{"A dispute is open, and may be waiting for your answer.", "Há uma disputa em aberto, que pode estar aguardando a sua resposta."},
		"Answer it at the provider, then accept this. If it has ended, supply the outcome with `lastro adjust event`.",
		Words{"Answer it at the provider; then Accept this. If it has ended, enter the outcome as a Missing event.", "Responda à disputa no provedor; depois clique em Aceitar. Se já terminou, lance o desfecho em Evento não recebido."})
	HoldOverdue = declare("hold_overdue", kindOfProblem{"hold_overdue", Words{"Held too long", "Bloqueio prolongado"}},
		Words{"A dispute has been open for more than three weeks.", "Uma disputa está aberta há mais de três semanas."},
		"Look it up at the provider. If it ended, supply the outcome with `lastro adjust event`.",
		Words{"Look it up at the provider. If it ended, enter the outcome as a Missing event.", "Consulte no provedor. Se já terminou, lance o desfecho em Evento não recebido."})
	DeadlineNear = declare("deadline_near", kindOfProblem{"dispute_deadline", Words{"Dispute deadline", "Prazo de disputa"}},
		Words{"A dispute's deadline is less than two days away, or has passed.", "O prazo de uma disputa vence em menos de dois dias ou já venceu."},
		"Answer it at the provider, then accept this. If it has ended, supply the outcome with `lastro adjust event`.",
		Words{"Answer it at the provider; then Accept this. If it has ended, enter the outcome as a Missing event.", "Responda à disputa no provedor; depois clique em Aceitar. Se já terminou, lance o desfecho em Evento não recebido."})
)
