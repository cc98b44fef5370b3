// Command bench times the plugin on the test cluster, and prints Markdown tables.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"

	"github.com/go-logr/logr"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubectl-operator/kubectl-operator/test/cluster"
)

type options struct {
	// bin holds kubectl-operator and meter.
	bin  string
	peer string
	rows string
	runs int
}

func main() {
	cluster.RunIfSandboxed()
	log.SetFlags(log.Ltime)
	ctrllog.SetLogger(logr.Discard())

	var opts options
	flag.StringVar(&opts.bin, "bin", "bin", "directory that holds kubectl-operator and meter")
	flag.StringVar(&opts.peer, "peer", "", "a build of operator-framework/kubectl-operator to compare with (default: kubectl)")
	flag.StringVar(&opts.rows, "rows", "", "regular expression for the rows to measure (default: all but the slowest)")
	flag.IntVar(&opts.runs, "runs", 15, "runs of each command; slow ones stop early, after 3 at least")
	flag.Parse()

	if err := run(opts); err != nil {
		log.Fatal("bench: ", err)
	}
}

func run(opts options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	selected, err := selectRows(opts.rows)
	if err != nil {
		return err
	}
	if opts.runs < 1 {
		return fmt.Errorf("cannot take the median of %d runs", opts.runs)
	}
	s, err := newStage(ctx, opts)
	if err != nil {
		return err
	}
	defer s.close()

	var results report
	var failed []string
	for _, each := range selected {
		log.Print("Measuring ", each.name)
		if err := each.measure(ctx, s, &results); err != nil {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			log.Print(err)
			failed = append(failed, each.name)
		}
	}
	results.print(os.Stdout)
	if len(failed) > 0 {
		return fmt.Errorf("could not measure %q", failed)
	}
	return nil
}

func selectRows(pattern string) ([]row, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	var names []string
	selected := slices.DeleteFunc(rows(), func(r row) bool {
		names = append(names, r.name)
		return !wanted.MatchString(r.name) || (r.slow && pattern == "")
	})
	if len(selected) == 0 {
		return nil, fmt.Errorf("%q matches none of the rows %q", pattern, names)
	}
	return selected, nil
}
