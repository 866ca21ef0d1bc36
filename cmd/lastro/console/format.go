package console

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/reconcile/report"
)

func (l *language) functions() template.FuncMap {
	return template.FuncMap{
		"t": l.text, "term": l.term, "title": l.report.Word, "account": l.account, "detail": l.detail,
		"what":   func(code string) string { return l.text("what." + code) },
		"advice": func(code string) string { return l.text("advice." + code) },
		"day":    l.day, "shortDay": l.shortDay, "month": l.month, "instant": l.instant, "period": l.period, "ago": l.ago,
		"reais": reais, "amount": amount, "shown": shown, "link": link,
		"count":   func(number any) string { return grouped(fmt.Sprint(number)) },
		"add":     func(a, b int) int { return a + b },
		"percent": func(rate ledger.Rate) string { return strings.Replace(rate.String(), ".", ",", 1) + "%" },
		"list":    func(words ...string) []string { return words },
		"between": func(from, to ledger.Day) books.Period { return books.Period{From: from, To: to} },
		"days":    books.MonthPeriod,
	}
}

// shown keeps someone's own text from reordering the text around it.
func shown(text string) string { return ledger.Printable(text) }

// excerpt is the start of someone's text. It masks first, since a CPF that is cut short is no longer seen as one.
func excerpt(text string) string { return fmt.Sprintf("%.80s", ledger.MaskCPFs(shown(text))) }

// grouped puts points between the thousands of a whole number.
func grouped(digits string) string {
	for i := len(digits) - 3; i > 0 && digits[i-1] != '-'; i -= 3 {
		digits = digits[:i] + "." + digits[i:]
	}
	return digits
}

// amount writes −1.234,56, in both languages: it is how the providers and banks write it.
func amount(money ledger.Money) string {
	whole, centavos, _ := strings.Cut(money.String(), ".")
	return strings.Replace(grouped(whole), "-", "−", 1) + "," + centavos
}

func reais(money ledger.Money) string {
	if digits, negative := strings.CutPrefix(amount(money), "−"); negative {
		return "−R$\u00a0" + digits
	}
	return "R$\u00a0" + amount(money)
}

func (l *language) day(day ledger.Day) string {
	if day == 0 {
		return ""
	}
	return day.UTC().Format(l.text("calendar.day"))
}

func (l *language) shortDay(day ledger.Day) string {
	return day.UTC().Format(l.text("calendar.short_day"))
}

func (l *language) month(month ledger.Month) string {
	return l.text("calendar.month", strings.Fields(l.text("calendar.months"))[month%12], strconv.Itoa(int(month/12)))
}

func (l *language) instant(at ledger.Instant) string {
	if at == 0 {
		return ""
	}
	return l.day(at.Day()) + " " + at.Time().Format("15:04")
}

func (l *language) period(period books.Period) string {
	switch {
	case period == books.MonthPeriod(period.From.Month()):
		return l.month(period.From.Month())
	case period.From == period.To:
		return l.day(period.From)
	case period.From == 0:
		return l.text("calendar.until", l.day(period.To))
	case period.To == 0:
		return l.text("calendar.since", l.day(period.From))
	}
	return l.text("calendar.between", l.day(period.From), l.day(period.To))
}

// ago says roughly how far an instant is from now, before or after.
func (l *language) ago(at, now ledger.Instant) string {
	apart, direction := now.Time().Sub(at.Time()), "calendar.ago"
	if apart < 0 {
		apart, direction = -apart, "calendar.in"
	}
	unit, key := 24*time.Hour, "calendar.days"
	switch {
	case apart < time.Minute:
		return l.text("calendar.now")
	case apart < time.Hour:
		unit, key = time.Minute, "calendar.minutes"
	case apart < unit:
		unit, key = time.Hour, "calendar.hours"
	}
	return l.text(direction, l.text(key, strconv.Itoa(int(apart/unit))))
}

// link adds to an address's query: a name followed by its value, or a value that knows its own names. Blank removes.
func link(address string, parts ...any) string {
	path, rawQuery, _ := strings.Cut(address, "?")
	query, _ := url.ParseQuery(rawQuery) // it is one of our own
	set := func(pairs ...any) {
		for i := 0; i < len(pairs); i += 2 {
			name := fmt.Sprint(pairs[i])
			if query.Set(name, fmt.Sprint(pairs[i+1])); query.Get(name) == "" {
				query.Del(name)
			}
		}
	}
	for i := 0; i < len(parts); i++ {
		switch part := parts[i].(type) {
		case ledger.Wallet:
			set("source", part.Source, "environment", part.Environment, "wallet", part.Name, "choice", "")
		case ledger.Key:
			set("source", part.Source, "environment", part.Environment, "kind", part.Kind, "id", part.ID, "scope", part.Scope)
		case books.Period:
			set("from", part.From, "to", part.To)
		case report.ItemFilter:
			set("movement", part.Movement, "timing", part.Timing, "moved", part.Moved)
		default:
			set(part, parts[i+1])
			i++
		}
	}
	return strings.TrimSuffix(path+"?"+query.Encode(), "?")
}
