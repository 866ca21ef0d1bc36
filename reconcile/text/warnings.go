package text

import "github.com/lastro-ledger/lastro/ledger"

// Reasons to look twice at a file that can be imported.
var (
	FutureDates = say2[int, ledger.Day]("future_dates", "line %d is dated %s, in the future; check --date-order, and whether the file has scheduled movements",
		page("Line %d is dated %s, in the future. Check the Order in dates, and whether the file has scheduled movements.", "A linha %d tem data futura, %s. Confira a Ordem das datas e se o arquivo traz lançamentos agendados."))
	Forced = say2[int, string]("forced", "the file disagrees with its own reading at line %d, %.80q, and is taken as it is",
		pt("O arquivo diverge da própria leitura na linha %d, %.80q, e será importado como está."))
	OtherMethods = say1[string]("other_methods", "orders paid by %.200s are expected as Pix; give --unpaid WORD for any that is not",
		page("Orders paid by %.200s are expected as Pix. List any that is not as meaning unpaid.", "Pedidos pagos por %.200s são esperados como Pix. Informe como não pago o que não for."))
	MisreadBefore = say1[string]("misread_before", "an earlier version misread this file, in import %s; once this one is recorded, withdraw that with `lastro undo`",
		page("An earlier version misread this file, in import %s. Once this one is recorded, withdraw that.", "Uma versão anterior leu mal este arquivo, na importação %s. Depois de gravar esta, desfaça aquela."))
	TakenAsSeparate = say1[int]("taken_as_separate", "line %d has the day and amount of one that is already in, in other words, and is taken for another movement; if it is the same, give --overlap same",
		page("Line %d has the day and amount of one that is already in, in other words, and is taken for another movement. If it is the same, say so in “Lines that may already be in”.",
			"A linha %d tem o dia e o valor de outra já importada, com outra descrição, e será tratada como outro movimento. Se for o mesmo, informe em “Linhas que talvez já constem”."))
	LikeOrders = say("like_orders", "this looks like a shop's orders, which `import orders` reads",
		page("This looks like a shop's orders. Check what it is imported as.", "Parece um arquivo de pedidos. Confira o tipo escolhido."))
	LikeBank = say("like_bank", "this looks like a bank's statement, which `import bank` reads",
		page("This looks like a bank's statement. Check what it is imported as.", "Parece um extrato de banco. Confira o tipo escolhido."))
	LikeStatement = say("like_statement", "this looks like a wallet's statement, which `import statement` reads",
		page("This looks like a wallet's statement. Check what it is imported as.", "Parece um extrato de carteira. Confira o tipo escolhido."))
	OtherOwner  = say1[string]("other_owner", "this looks like the file of %s", pt("Parece ser o arquivo de %s."))
	AccountCase = say2[string, string]("account_case", "account %q differs from %q only in letter case, and counts as another account",
		pt("A conta %q só difere de %q em maiúsculas e minúsculas, e será tratada como outra conta."))
	OtherNumber = say3[string, string, string]("other_number", "the file is of account number %s, and earlier ones of %s were of %s",
		pt("O arquivo é da conta %s, e os anteriores de %s eram da conta %s."))
	OtherOrders = say1[string]("other_orders", "these orders are already in, by import %s, as paid through something else, so each would be expected twice; withdraw that with `lastro undo`",
		page("These orders are already in, by import %s, as paid through something else. Each would be expected twice: withdraw that import.", "Estes pedidos já constam na importação %s, como pagos por outra origem. Cada um seria esperado duas vezes: desfaça aquela importação."))
)
