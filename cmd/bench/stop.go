package main

import "fmt"

// stopped is the panic with which a section ends at its first error, as a test does with t.Fatal.
// A goroutine must catch its own, with attempt.
type stopped struct{ error }

func stopOn(err error) {
	if err != nil {
		panic(stopped{err})
	}
}

func stopf(format string, args ...any) { stopOn(fmt.Errorf(format, args...)) }

func must[T any](value T, err error) T {
	stopOn(err)
	return value
}

// attempt returns the error at which some work stopped, if it did.
func attempt(work func()) (err error) {
	defer func() {
		cause := recover()
		if stop, is := cause.(stopped); is {
			err = stop.error
		} else if cause != nil {
			panic(cause)
		}
	}()
	work()
	return nil
}

// during names some work in the error at which it stops.
func during(name string, work func()) {
	if err := attempt(work); err != nil {
		stopf("%s: %w", name, err)
	}
}
