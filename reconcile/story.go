package reconcile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lastro-ledger/lastro/ledger"
	"github.com/lastro-ledger/lastro/projector/books"
	"github.com/lastro-ledger/lastro/projector/explain"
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

// Story adds the matches to a story, and at most so many exceptions.
func (d *Desk) Story(view *books.View, told explain.Story, most int) (Story, error) {
	reconciled, err := d.ReconcileSome(view, told.Rows()...)
	if err != nil {
		return Story{}, err
	}
	story := Story{told, []Match{}, reconciled.Matches, []ledger.Exception{}}
	names, listed := map[string]bool{told.Reference: true}, map[string]bool{}
	for i := range story.Operations {
		operation := &story.Operations[i]
		names[operation.ID], names[operation.Reference] = true, true
		operation.Exceptions = reconciled.Unsettled(operation.Exceptions)
		for _, match := range reconciled.Matches[operation.Row] {
			// Operations may share a match, and a reference may name thousands of them.
			if id := fmt.Sprint(match.Subject, match.Items); !listed[id] {
				listed[id], story.Matches = true, append(story.Matches, match)
			}
		}
	}
	delete(names, "")
	open, err := d.Exceptions(view)
	if errors.Is(err, ledger.ErrOverflow) {
		return story, nil // the story shows the secret to void, which is the cure
	}
	for _, exception := range open {
		if (exception.ID == told.Reference || names[exception.Reference]) && len(story.Exceptions) < most {
			story.Exceptions = append(story.Exceptions, exception)
		}
	}
	return story, err
}

// UnmatchedLines returns the story's lines that are in none of its matches.
func (s Story) UnmatchedLines() []explain.Line {
	matched := map[schema.LineKey]bool{}
	for _, match := range s.Matches {
		for _, line := range match.Lines {
			matched[line.Key] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(s.Lines), func(line explain.Line) bool { return matched[line.Key] })
}
