package reconcile

import (
	"cmp"
	"errors"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
	"github.com/lastro-ledger/lastro/reconcile/match"
	"github.com/lastro-ledger/lastro/schema"
)

// Story is a story from the books, with what only reconciliation knows. Its lists are never nil.
type Story struct {
	explain.Story
	// Matches has each match once. MatchesOf has them by the operation's row.
	Matches   []Match           `json:"matches"`
	MatchesOf map[int64][]Match `json:"-"`
	// Exceptions are the open ones whose id or reference is the story's, or that name one of its operations.
	Exceptions []ledger.Exception `json:"exceptions"`
}

// Story adds the matches to a story, and at most so many exceptions. It drops its operations' own that a statement has settled.
func (rc *Reconciler) Story(view *books.View, told explain.Story, most int) (Story, error) {
	story := Story{told, []Match{}, map[int64][]Match{}, []ledger.Exception{}}
	err := rc.Review(view, func(r *Review) error { return cmp.Or(r.addMatches(&story), r.addExceptions(&story, most)) })
	if errors.Is(err, ledger.ErrOverflow) {
		return story, nil // the story shows the secret to void, which is the cure
	}
	return story, err
}

func (r *Review) addMatches(story *Story) (err error) {
	rows := story.Rows()
	slices.Sort(rows)
	groups := slices.DeleteFunc(r.matches.GroupsOf(rows), func(g *match.Group) bool { return g.Verdict != match.Matched || g.Rule == match.ByAdoption })
	for _, c := range r.comparisons {
		for _, g := range c.groups {
			if g.Verdict != match.Matched {
				continue
			}
			if _, found := slices.BinarySearch(rows, int64(g.Items[0].Row)); found {
				groups = append(groups, g.Group)
			}
		}
	}
	story.Matches, err = r.asMatches(groups)
	for i, m := range story.Matches {
		for _, row := range rowsOf(groups[i]) {
			story.MatchesOf[row] = append(story.MatchesOf[row], m)
		}
	}
	return err
}

func (r *Review) addExceptions(story *Story, most int) error {
	names := map[string]bool{story.Reference: true}
	for i := range story.Operations {
		operation := &story.Operations[i]
		names[operation.ID], names[operation.Reference] = true, true
		operation.Exceptions = slices.DeleteFunc(operation.Exceptions, func(e explain.Exception) bool { return r.confirmed[e.ID] })
	}
	delete(names, "")
	open, err := r.Exceptions()
	for _, exception := range open {
		if (exception.ID == story.Reference || names[exception.Reference]) && len(story.Exceptions) < most {
			story.Exceptions = append(story.Exceptions, exception)
		}
	}
	return err
}

// UnmatchedLines returns the story's lines that are in none of its matches.
func (s Story) UnmatchedLines() []explain.Line {
	matched := map[schema.LineKey]bool{}
	for _, m := range s.Matches {
		for _, line := range m.Lines {
			matched[line.Key] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Lines), func(line explain.Line) bool { return matched[line.Key] })
}
