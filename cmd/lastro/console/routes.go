package console

import (
	"net/http"
	"reflect"
	"slices"

	"github.com/lastro-ledger/lastro/reconcile/report"
	"github.com/lastro-ledger/lastro/schema"
)

const apiPrefix = "/api/v1"

// route is one function, served as a page at its path and as JSON under apiPrefix, and described in the OpenAPI document.
type route struct {
	method, path string
	// changes is set where the role finance is needed.
	changes bool
	// template shows the result. Without one, a browser is sent on to the next page.
	template string
	run      func(*request) (any, error)

	id, summary string
	params      params
	// result is what run returns, and fileType its media type if that is a download.
	result   reflect.Type
	fileType string
}

func newRoute[T any](method, path, template string, changes bool, run func(*request) (T, error)) route {
	return route{
		method: method, path: path, changes: changes, template: template, result: reflect.TypeFor[T](),
		run: func(r *request) (any, error) { return run(r) },
	}
}

func reads[T any](path, template string, run func(*request) (T, error)) route {
	return newRoute(http.MethodGet, path, template, false, run)
}

func downloads(path, fileType string, run func(*request) (download, error)) route {
	r := reads(path, "", run)
	r.fileType = fileType
	return r
}

func decides[T any](path string, run func(*request) (T, error)) route {
	r := newRoute(http.MethodPost, path, "", true, run)
	r.params = decisionParams
	return r
}

// as gives a route its operation id, its summary and the fields that it takes.
func (r route) as(id, summary string, takes ...params) route {
	r.id, r.summary, r.params = id, summary, append(slices.Concat(takes...), r.params...)
	return r
}

func (r route) answer(visit *request) (any, error) {
	if err := visit.expect(r.params); err != nil {
		return nil, err
	}
	return r.run(visit)
}

func (c *Console) routes() []route {
	id, position := required(textParam("id", "")), required(textParam("position", ""))
	exceptions := params{{name: "exceptions", about: "Their ids", form: listForm, required: true, apiOnly: true}}
	return []route{
		reads("/overview", "overview", c.overview).
			as("getOverview", "Balances, the last 30 days with movement, open exceptions by kind, and each source's last delivery"),
		reads("/wallet", "wallet", c.wallet).
			as("getRollForward", "The roll-forward of one wallet or many. The default period is the last month with movement", scopeParams),
		reads("/items", "items", c.items).as("listItems", "The rows behind a roll-forward, about 100 at a time",
			scopeParams, itemParams, textParam("after", "The previous page's next")),
		reads("/holds", "holds", c.holds).as("listHolds", "The open holds, by deadline", anyWallets, pageParam),
		reads("/disputes", "disputes", c.disputes).as("listDisputes", "The disputes that have ended, newest first",
			anyWallets, countParam("before", "The previous page's next")),
		reads("/operation", "story", c.operation).as("getOperation", "One operation and those related to it",
			required(textParam("source", ""), textParam("kind", "")), id, environmentParam(""), textParam("scope", "As an operation's key gives it")),
		reads("/search", "story", c.search).
			as("search", "What has an id, end-to-end id, reference or position: 20 operations at most. The lists are empty if nothing does", textParam("q", "")),
		// A POST, so that no link, preview or crawler can show personal data.
		newRoute(http.MethodPost, "/delivery", "delivery", false, c.delivery).
			as("showDelivery", "A delivery exactly as received, with CPFs unmasked. Any role may ask, and the server logs who did", position),
		decides("/delivery/void", c.void).as("voidDelivery", "Void a delivery and every copy of its event, later ones too", position),
		reads("/feed", "", c.feed).as("readFeed", "Each change to an operation, once and in order. References are whole, and no payer is named",
			textParam("after", "The last cursor handled. The default is the start"), countParam("limit", "The most changes: 100 by default, and 1000 at most"),
			countParam("wait", "How many seconds to wait if there is no change yet, up to 60")),

		reads("/imports", "imports", c.imports).as("listImports", "Imports, newest first", pageParam),
		newRoute(http.MethodPost, uploadPath, "", true, c.upload).
			as("upload", "Send a file, or several under the one name, of up to 256 MiB in all. They wait for an hour, and nothing is recorded"),
		newRoute(http.MethodGet, "/imports/preview", "preview", true, c.preview).
			as("previewImport", "What confirming an upload would do. A file that cannot be imported is a 200 with a refusal", importParams(), newWalletParam),
		decides("/imports/confirm", c.confirm).as("confirmImport", "Import an upload", importParams()),

		reads("/reconciliation", "reconciliation", c.reconciliation).
			as("reconcile", "Matches, bridges, timing differences and unchecked days. The default period is the month to close next",
				anyWallets, periodParams, countParam("page", "Of each bridge's items"), countParam("timing_page", "")),
		reads("/exceptions", "exceptions", c.exceptions).as("listExceptions", "The open exceptions",
			textParam("kind", ""), textParam("min_amount", "Without its sign"), countParam("min_days", ""),
			wordParam("sort", "", exceptionList{}.Orders()...), pageParam),
		reads("/exception", "exception", c.exception).as("getException", "One exception, open or accepted, with what it might be matched with", id),
		decides("/exceptions/accept", c.accept).as("accept", "Accept exceptions for as long as their causes last and their amounts do not grow", exceptions),
		decides("/exceptions/match", c.match).as("match", "Say that lines and operations are the same money",
			listParam("exceptions", "They supply whichever side is not named"), listParam("lines", "Lines' keys"),
			listParam("operations", "Each an id, KIND:ID or WALLET:KIND:ID"), listParam("replaces", "Adjustments that the operations make redundant")),
		decides("/exceptions/adopt", c.adopt).as("adopt", "Book statement lines",
			exceptions, textParam("as", "The kind of operation. By default the line decides"), textParam("against", "The account, for a correction")),
		decides("/exceptions/reopen", c.reopen).as("reopen", "Take acceptances back", exceptions),

		reads("/adjustments", "adjustments", c.adjustments).as("listAdjustments", "Adjustments, opening balances and voids, newest first", pageParam),
		decides("/adjustments/opening", c.opening).as("enterOpening", "Assert what a wallet held at an instant",
			required(textParam("available", "")), oneWallet, whenParams,
			listParam("hold_ids", "With hold_causes and hold_amounts, one item for each open hold"),
			listParam("hold_causes", "withdrawal, med, judicial, administrative or other"), listParam("hold_amounts", "")),
		decides("/adjustments/transfer", c.transfer).as("transfer", "Book a transfer between two wallets",
			required(textParam("amount", "")), oneWallet, walletParams("to_", true), whenParams,
			textParam("fee", "Paid by the sender, on top"), textParam("id", "The provider's, if it has one")),
		decides("/adjustments/correction", c.correction).as("correct", "Move a wallet's available balance against an account",
			required(textParam("amount", "Negative takes money out")), oneWallet, whenParams,
			textParam("against", "The default is clearing:suspense"), textParam("reference", "")),
		decides("/adjustments/event", c.event).as("supplyEvent", "Book an event whose webhook never came",
			required(textParam("kind", ""), textParam("id", "The provider's")), oneWallet, whenParams, textParam("step", ""),
			textParam("amount", "With the fee where money comes in, without it where money goes out"), textParam("fee", ""),
			listParam("share_wallets", "With share_amounts, one item for each wallet that a split pays"), listParam("share_amounts", ""),
			textParam("original", ""), textParam("reference", "")),
		reads("/fees", "fees", c.fees).as("listFees", "The fee schedules that stand"),
		decides("/fees", c.setFees).as("setFees", "Record what the contract charges from a day on",
			required(textParam("source", ""), textParam("kind", ""), dayParam("from", "")), textParam("fixed", ""),
			textParam("percent", "Up to four decimals, with a point or a comma, such as 0.995"), textParam("floor", ""), textParam("cap", "Zero means no cap")),
		reads("/settings", "settings", c.settings).as("getSettings", "What reconciliation goes by"),
		decides("/settings", c.setSettings).as("setSettings", "Record what reconciliation goes by from now on",
			required(textParam("window", "Business days, from 1 to 20"))),

		reads("/decisions", "decisions", c.decisions).as("listDecisions", "Every decision, newest first", wordParam("kind", "", schema.DecisionKinds()...), pageParam),
		reads("/decision", "decision", c.decision).as("getDecision", "One decision in full", id, countParam("page", "Of what a close overrode")),
		decides("/decision/undo", c.undo).as("undo", "Undo a decision or the latest close, or withdraw an import",
			id, flagParam("with_dependents", "Undo with an import what was adopted or matched from it. Without this, such an import is refused")),

		reads("/close", "close", c.closing).as("getClosing", "The month to close next, what stands in its way, and the closes so far"),
		decides("/close", c.close).as("close", "Close a month. It needs a reason while exceptions are open or days unchecked",
			required(textParam("month", "Such as 2026-09"))),
		downloads("/workbook", workbookType, c.workbook).as("downloadWorkbook", "The month-end workbook, in the language of Accept-Language", scopeParams),
		downloads("/report", csvType, c.report).as("downloadReport", "One report as CSV; in Portuguese, as Brazilian Excel reads it",
			required(wordParam("kind", "", report.Kinds()...)), scopeParams, itemParams),
	}
}
