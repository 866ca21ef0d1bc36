package text

import "github.com/lastro-ledger/lastro/ledger"

// Why a whole file is refused.
var (
	FileTooLarge     = say1[int]("too_large", "the file is too large: more than %d MiB; export a shorter period", tooLarge)
	TooManyLines     = say1[int]("too_large", "the file is too large: more than %d lines; export a shorter period", tooLarge)
	LineTooLarge     = say2[int, int]("too_large", "the file is too large: line %d is longer than %d MiB", tooLarge)
	RowTooLarge      = say2[int, int]("too_large", "the file is too large: the row at line %d is longer than %d MiB; look for a quote that is never closed", tooLarge)
	PageRowTooLarge  = say3[int, int, int]("too_large", "the file is too large: row %d is longer than %d MiB, or has more than %d columns", tooLarge)
	ValueTooLarge    = say2[int, int]("too_large", "the file is too large: line %d has a value longer than %d MiB", tooLarge)
	WorkbookTooLarge = say2[int, int]("too_large", "the file is too large: a workbook may unpack to %d MiB, of which %d MiB outside its cells; save it as CSV", tooLarge)
	TooManyColumns   = say2[int, int]("too_large", "the file is too large: row %d has more than %d columns; delete those not needed", tooLarge)
	EmptyFile        = say("empty_file", "the file is empty", page("The file is empty.", "O arquivo está vazio."))
	NotText          = say("not_text", "this is not a text file; export it as CSV, XLSX or OFX, or give --encoding utf-16le if it is UTF-16",
		page("This is not a text file. Export it as CSV, XLSX or OFX, or choose its Encoding below.", "O arquivo não é de texto. Exporte como CSV, XLSX ou OFX, ou escolha a Codificação abaixo."))
	OldWorkbook = say("old_workbook", "this is an old .xls file, or a workbook with a password; save it as .xlsx with no password, or as CSV",
		page("This is an old .xls file, or a workbook with a password. Save it as .xlsx with no password, or as CSV.", "O arquivo é um .xls antigo ou tem senha. Salve como .xlsx sem senha ou como CSV."))
	IsPDF = say("is_pdf", "this is a PDF; export it as CSV, XLSX or OFX",
		page("This is a PDF. Export it as CSV, XLSX or OFX.", "O arquivo é um PDF. Exporte como CSV, XLSX ou OFX."))
	IsOFC = say("is_ofc", "this is an OFC file, the format of Money before 2000; export it as CSV, XLSX or OFX",
		page("This is an OFC file, an older format. Export it as CSV, XLSX or OFX.", "O arquivo é OFC, um formato antigo. Exporte como CSV, XLSX ou OFX."))
	IsZIP = say("is_zip", "this is a ZIP archive, or a document that is not an XLSX workbook; unpack it, or save it as XLSX or CSV",
		page("This is a ZIP archive, or not an XLSX workbook. Unpack it, or save it as XLSX or CSV.", "O arquivo é um ZIP ou não é uma planilha XLSX. Descompacte ou salve como XLSX ou CSV."))
	UnexpectedJSON = say("unexpected_json", "JSON is read only as a wallet's statement, from a source whose provider gives one; check --source, or export it as CSV",
		page("JSON is read only as a wallet's statement, from a provider that gives one. Check the wallet, or export it as CSV.", "JSON só é lido como extrato de carteira, de um provedor que o forneça. Confira a carteira ou exporte como CSV."))
	NoLines = say("no_lines", "the file has no lines, so its period needs both --from and --to; give them if nothing moved, or else download it again",
		page("The file has no lines. If nothing moved, give both From and To; otherwise download it again.", "O arquivo não tem linhas. Se não houve movimento, informe De e Até; senão, baixe de novo."))
	NothingToChoose = say("nothing_to_choose", "the file has no column of wallets or accounts for --only to choose from; name it with --column wallet=NAME, or leave --only out",
		page("The file has no column of wallets or accounts. Choose one below, or clear “Only this wallet or account”.", "O arquivo não tem coluna de carteira ou conta. Escolha uma abaixo ou limpe “Somente a carteira ou conta”."))
	NoTable = say("no_table", "this is an HTML or XML page with no table in it; export the statement as CSV, XLSX or OFX",
		page("This is a web page with no table in it. Export the statement as CSV, XLSX or OFX.", "O arquivo é uma página sem tabela. Exporte o extrato como CSV, XLSX ou OFX."))
	PageCutShort = say("page_cut_short", "the page is cut short: a table in it never ends; download it again",
		page("The file is cut short. Download it again.", "O arquivo está incompleto. Baixe de novo."))
	DamagedWorkbook = say1[string]("damaged_workbook", "the workbook is damaged or cut short (%s); download it again, or save it as CSV",
		page("The workbook is damaged or cut short. Download it again, or save it as CSV.", "A planilha está corrompida ou incompleta. Baixe de novo ou salve como CSV."))
	SeveralSheets = say2[string, string]("several_sheets", "sheets %q and %q could both be the one to import; choose with --sheet NAME",
		page("More than one sheet could be the one. Name the Sheet below.", "Mais de uma aba pode ser a certa. Informe a Aba abaixo."))
	NoSuchSheet      = say1[[]string]("no_such_sheet", "--sheet must name one of the workbook's sheets, %.40q", page("The workbook has no such Sheet.", "A planilha não tem essa Aba."))
	NotCNABStatement = say("not_cnab_statement", "this is a CNAB file of boletos or payments, not a statement; ask the bank for CNAB 240's statement (segment E), or export it as CSV, XLSX or OFX",
		page("This is a CNAB file of boletos or payments. Ask the bank for CNAB 240's statement (segment E), or export it as CSV, XLSX or OFX.", "O arquivo é um CNAB de cobrança ou pagamentos. Peça ao banco o extrato em CNAB 240 (segmento E) ou exporte como CSV, XLSX ou OFX."))
	CNABHasNoOrders = say("cnab_has_no_orders", "a CNAB file has no order references; import it as a bank file, and export the orders as CSV or XLSX", bankHasNoOrders)
	CNABCutShort    = say("cnab_cut_short", "the CNAB file is cut short: it has no trailer; download it again",
		page("The CNAB file is cut short. Download it again.", "O CNAB está incompleto. Baixe de novo."))
	NoSuchCNABAccount = say2[string, string]("no_such_cnab_account", "the CNAB file has no account %q; check --only against its numbers, such as %q",
		page("The CNAB file has no such account. Check “Only this wallet or account”.", "O CNAB não tem essa conta. Confira “Somente a carteira ou conta”."))
	OFXHasNoOrders = say("ofx_has_no_orders", "an OFX file has no order references; import it as a statement or a bank file, and export the orders as CSV or XLSX", bankHasNoOrders)
	OFXCutShort    = say("ofx_cut_short", "the OFX file is cut short: it has no </OFX>; download it again",
		page("The OFX file is cut short. Download it again.", "O OFX está incompleto. Baixe de novo."))
	NoSuchOFXAccount = say2[string, string]("no_such_ofx_account", "the OFX file has no account %q; check --only against its ACCTID, such as %.80q",
		page("The OFX file has no such account. Check “Only this wallet or account”.", "O OFX não tem essa conta. Confira “Somente a carteira ou conta”."))
	NamesNoWallet = say("no_wallet", "the file names no wallet; give --wallet", page("Choose the wallet.", "Selecione a carteira."))
	// UnreadableFile is for a provider's or a library's own words, which have no translation.
	UnreadableFile = say1[string]("unreadable_file", "%s", page("%s", "Não foi possível ler o arquivo. Baixe de novo ou exporte como CSV. Detalhe técnico: %s"))
	OtherLayout    = say2[int, string]("other_layout", "line %d is the header of an export from %s, which is another sort of file; check whether to import it as orders, bank or statement",
		page("This is an export from %[2]s, which is another sort of file. Check what it is imported as, below.", "Este é um arquivo de %[2]s, de outro tipo. Confira abaixo como ele está sendo importado."))
	OnlyItems = say1[int]("only_items", "line %d has a column for each item's price, and none for the order's total, which discounts and freight change; export the orders with their totals, or name that column with --column amount=NAME",
		page("The file has each item's price, and not the order's total, which discounts and freight change. Export the orders with their totals, or choose that column below.",
			"O arquivo traz o preço de cada item, mas não o total do pedido, que muda com descontos e frete. Exporte os pedidos com o total ou escolha essa coluna abaixo."))
	MissingColumns = say4[Fields, int, []string, string]("missing_columns", "no column for %s in line %d, %.40q; choose with %s (a name, or a number from 1), or give --separator if the columns run together",
		page("No column was found for: %[1]s. Choose below, and read the file again.", "Não foi encontrada a coluna de: %[1]s. Escolha abaixo e leia o arquivo de novo."))
	OverlapUndecided = say4[Line, Line, string, int]("overlap_undecided", "line %d (%[1]s) may be line %d of %.80q (%[2]s), which is already imported, and the days that both cover do not decide it. Lines in doubt: %[4]d. "+
		"Give --overlap same if they are the same movements, or --overlap separate if they are others",
		page("Line %d (%[1]s) may be line %d of %.80q (%[2]s), which is already imported, and the days that both cover do not decide it. Lines in doubt: %[4]d. Say what they are in “Lines that may already be in” (overlap).",
			"A linha %d (%[1]s) pode ser a linha %d de %.80q (%[2]s), já importada, e os dias em comum não permitem decidir. Linhas em dúvida: %[4]d. Informe o que são em “Linhas que talvez já constem” (overlap)."))
)

// Options that no file could satisfy.
var (
	BadPurpose = say1[string]("bad_option", "a file is imported as statement, bank or orders, not as %q", page("Say what the file holds.", "Informe o conteúdo do arquivo."))
	BadOption  = say3[string, string, string]("bad_option", "--%s is %s, not %q",
		page("%.80[3]q is not one of the choices for reading a file.", "%.80[3]q não é uma das opções de leitura."))
	BadColumn = say3[string, string, string]("bad_option", "--column %s=%s: write FIELD=NAME, where FIELD is one of %s",
		page("Choose each column by its name or its number.", "Escolha cada coluna pelo nome ou pelo número."))
	FromAfterTo = say2[ledger.Day, ledger.Day]("bad_option", "--from %s is after --to %s", page("From, %s, is after To, %s.", "De, %s, é posterior a Até, %s."))
)

// What the console says alike of several.
var (
	tooLarge        = page("The file, or one of its rows, is too large. Export a shorter period as CSV, and look for a quote that is never closed.", "O arquivo, ou uma de suas linhas, é grande demais. Exporte um período menor em CSV e veja se há aspas sem fechar.")
	bankHasNoOrders = page("A bank's file has no order references. Export the orders as CSV or XLSX.", "Um arquivo de banco não traz referências de pedidos. Exporte os pedidos como CSV ou XLSX.")
)
