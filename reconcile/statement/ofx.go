package statement

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"golang.org/x/net/html"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/schema"
)

// ofxValue is an element's text and where it is. Its line is zero if the element is absent.
type ofxValue struct {
	text string
	line int
}

// ofxGroup holds the elements of one transaction or balance.
type ofxGroup struct {
	tag                                  string
	line                                 int
	kind, posted, amount, id, name, memo ofxValue
}

// ofxReader goes by opening tags, since OFX 1 need not close its elements and banks leave groups open too.
type ofxReader struct {
	options  Options
	result   Result
	balances []balanceRow
	group    ofxGroup
	// account is the one being read, and kept the one that the lines belong to.
	account, kept string
	ended         bool
}

func readOFX(text text, options Options) (Result, error) {
	if options.Purpose == ForOrders {
		return Result{}, errors.New("an OFX file has no order references; import it as a statement or a bank file, and export the orders as CSV or XLSX")
	}
	size := bytes.Count(text.data, []byte("<STMTTRN>"))
	if size > MaxLines {
		return Result{}, errTooManyLines
	}
	o := &ofxReader{options: options, result: Result{Format: OFX}}
	o.result.Statement.Lines = make([]schema.Line, 0, size)
	if err := o.readElements(text.open()); err != nil {
		return Result{}, err
	}
	switch {
	case !o.ended:
		return Result{}, errors.New("the OFX file is cut short: it has no </OFX>; download it again")
	case options.Only != "" && o.kept == "":
		return Result{}, fmt.Errorf("the OFX file has no account %q; check --only against its ACCTID, such as %.80q", options.Only, o.account)
	}
	o.signDebits()
	arrange(&o.result.Statement, o.balances)
	return o.result, nil
}

// readElements uses an HTML tokenizer, which takes OFX 1's SGML and OFX 2's XML alike.
func (o *ofxReader) readElements(input io.Reader) error {
	tokens := html.NewTokenizer(input)
	tokens.SetMaxBuf(maxRowBytes)
	tokens.AllowCDATA(true)
	var tag string
	var value ofxValue
	var content []byte
	for line := 1; ; {
		kind := tokens.Next()
		raw, start := tokens.Raw(), line
		line += bytes.Count(raw, []byte("\n"))
		if kind == html.TextToken {
			if content = append(content, tokens.Text()...); len(content) <= maxRowBytes {
				continue
			}
		}
		if kind == html.TextToken || kind == html.ErrorToken && !errors.Is(tokens.Err(), io.EOF) {
			return fmt.Errorf("%w: line %d has a value longer than %d MiB", ErrTooLarge, start, maxRowBytes>>20)
		}
		if kind != html.ErrorToken && bytes.Count(raw, []byte("<")) > 1 {
			return refuse(start, string(raw), "has a < that swallows the tags after it; write it as &lt;")
		}
		value.text, content = oneLine(string(bytes.TrimSpace(content))), content[:0]
		if err := o.readElement(tag, value); err != nil || kind == html.ErrorToken {
			return err
		}
		tokens.NextIsNotRawText()
		name, _ := tokens.TagName()
		if tag, value = string(name), (ofxValue{line: start}); kind == html.EndTagToken {
			tag = "/" + tag
		}
	}
}

// readElement takes a tag, in lower case, and the text that follows it.
func (o *ofxReader) readElement(tag string, value ofxValue) error {
	group := &o.group
	var target *ofxValue
	switch tag {
	case "stmttrn", "stmttrnp", "ledgerbal":
		err := o.endGroup()
		o.group, o.ended = ofxGroup{tag: tag, line: value.line}, false
		return err
	case "/stmttrn", "/stmttrnp", "/banktranlist", "/ledgerbal", "availbal", "ballist", "bankacctfrom", "ccacctfrom", "/ofx":
		o.ended = tag == "/ofx"
		return o.endGroup()
	case "acctid":
		if group.tag == "" {
			return o.readAccount(value)
		}
	case "curdef":
		if !isReais(value.text) {
			return refuse(value.line, value.text, "is not BRL, the only currency read")
		}
	case "dtstart", "dtend":
		o.readPeriod(tag, value)
	case "trntype":
		target = &group.kind
	case "dtposted", "dtasof":
		target = &group.posted
	case "trnamt", "balamt":
		target = &group.amount
	case "fitid":
		target = &group.id
	case "name":
		target = &group.name
	case "memo":
		target = &group.memo
	}
	switch {
	case tag == "trnamt" && (group.tag == "" || target.line != 0):
		return refuse(value.line, value.text, "is an amount with no <STMTTRN> of its own; download the file again")
	case target != nil && group.tag != "" && target.line == 0:
		*target = value
	}
	return nil
}

func (o *ofxReader) readAccount(value ofxValue) error {
	if o.account = value.text; o.otherAccount() {
		return nil
	}
	if o.kept = cmp.Or(o.kept, o.account); o.kept != o.account {
		return refuse(value.line, value.text, "is a second account, after %.80q; choose one with --only ACCTID", o.kept)
	}
	return nil
}

func (o *ofxReader) otherAccount() bool { return o.options.Only != "" && o.options.Only != o.account }

// readPeriod takes the dates as written. Banks count the last day in, though the standard does not.
func (o *ofxReader) readPeriod(tag string, value ofxValue) {
	statement := &o.result.Statement
	switch day, _ := scanOFXTime(value.text); {
	case day == 0 || o.otherAccount():
	case tag == "dtstart":
		statement.From = min(cmp.Or(statement.From, day), day)
	default:
		statement.To = max(statement.To, day)
	}
}

func (o *ofxReader) endGroup() error {
	group := o.group
	o.group = ofxGroup{}
	switch {
	case group.tag == "":
	case o.otherAccount():
		o.result.leaveOut(OtherWallet, group.line)
	case group.tag == "stmttrnp":
		o.result.leaveOut(UnpaidRow, group.line)
	case group.tag == "stmttrn":
		return o.readTransaction(group)
	default:
		// A balance with no date or no figure says nothing, and the movements stand without it.
		day, clock := scanOFXTime(group.posted.text)
		if amount, err := ofxAmount(group.amount.text); err == nil && day != 0 {
			day, at := clock.on(day)
			o.result.Statement.Balances = append(o.result.Statement.Balances, schema.StatedBalance{At: cmp.Or(at, day.End()), Available: amount})
		}
	}
	return nil
}

func (o *ofxReader) readTransaction(group ofxGroup) error {
	lines := &o.result.Statement.Lines
	line := schema.Line{
		Number: group.line, ID: group.id.text, Type: group.kind.text,
		Description: describe(group.name.text, group.memo.text),
	}
	if day, clock := scanOFXTime(group.posted.text); day != 0 {
		line.Day, line.At = clock.on(day)
	}
	var err error
	line.Amount, err = ofxAmount(group.amount.text)

	label := labelOf(cmp.Or(group.name.text, group.memo.text))
	if label != noLabel && !hasID(line.ID) || labelOf(line.Description) == dailyBalance {
		o.result.leaveOut(BalanceRow, group.line)
		if err == nil && label != otherBalance && label != total {
			o.balances = append(o.balances, balanceRow{label, line.Day, line.Amount, len(*lines)})
		}
		return nil
	}
	switch {
	case err != nil:
		return refuse(cmp.Or(group.amount.line, group.line), group.amount.text, "in TRNAMT is %v; download the file again", err)
	case line.Day == 0:
		return refuse(cmp.Or(group.posted.line, group.line), group.posted.text, "in DTPOSTED is not a date such as 20260930; download the file again")
	case len(*lines) == MaxLines:
		return errTooManyLines
	}
	line.EndToEndID = cmp.Or(endToEndIDIn(line.Description), endToEndIDIn(line.ID))
	*lines = append(*lines, line)
	return nil
}

// signDebits mends a file that has no minus sign anywhere and leaves the direction to TRNTYPE.
func (o *ofxReader) signDebits() {
	lines := o.result.Statement.Lines
	for i := range lines {
		if lines[i].Amount < 0 {
			return
		}
	}
	for i := range lines {
		if strings.EqualFold(lines[i].Type, "DEBIT") {
			lines[i].Amount = -lines[i].Amount
		}
	}
}

// ofxAmount takes either decimal mark. OFX has no thousands mark, so a lone one is decimal.
func ofxAmount(text string) (ledger.Money, error) {
	n, ok := scanNumber(text)
	if !ok {
		return 0, ledger.ErrNotANumber
	}
	if last := n.lastMark(); last >= 0 {
		return n.value(n.digits[last], false)
	}
	return n.value('.', false)
}

var ofxTime = regexp.MustCompile(`^(\d{8})(?:(\d\d)(\d\d)(\d\d)?(?:[.:]\d+)?)? ?(?:\[ ?([-+]?\d\d?(?:\.\d\d?)?) ?(?::[^\]]*)?\])?$`)

// scanOFXTime reads 20260930143000.000[-3:BRT], of which all but the date is optional.
// Banks get the zone's name wrong, so only its number counts. The day is zero if there is none.
func scanOFXTime(text string) (ledger.Day, clock) {
	match := ofxTime.FindStringSubmatch(text)
	if match == nil {
		return 0, clock{}
	}
	d, ok := scanDate(match[1])
	if ok && match[2] != "" {
		d.clock, ok = scanClock(match[2] + ":" + match[3] + ":" + cmp.Or(match[4], "00"))
		if hours, err := strconv.ParseFloat(match[5], 64); err == nil {
			d.clock.zoned, d.clock.offset = true, time.Duration(hours*float64(time.Hour))
		}
	}
	if !ok {
		return 0, clock{}
	}
	return d.day("ymd"), d.clock
}
