package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/chirpline/chirpline/stages/cluster"
	"github.com/chirpline/chirpline/stages/telemetry"
)

type statusFlags struct {
	broker brokerFlags
	sets   []string
	health string
	json   bool
}

func newStatusCommand(a *app) *cobra.Command {
	var f statusFlags
	cmd := &cobra.Command{
		Use:   "status [FILE]",
		Short: "Show live runs and their workers",
		Long: `Show the run that is in progress in the pipeline file's output folder, or, with
--nats, every run and worker on that server.`,
		Example: `  chirpline status
  chirpline status --nats nats://127.0.0.1:4222 --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.health != "" {
				return telemetry.Check(cmd.Context(), f.health)
			}
			status, err := f.read(cmd.Context(), a, args)
			if err != nil {
				return err
			}
			if f.json {
				return printJSON(cmd.OutOrStdout(), status)
			}
			return printStatus(cmd.OutOrStdout(), status)
		},
	}
	f.broker.register(cmd)
	cmd.Flags().StringArrayVar(&f.sets, "set", nil, "override a setting, as `KEY=VALUE`, such as output")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
	cmd.Flags().StringVar(&f.health, "health", "", "only check the process that serves --metrics at `HOST:PORT`; exit 1 if it is unwell")
	return cmd
}

func (f *statusFlags) read(ctx context.Context, a *app, args []string) (cluster.Status, error) {
	options, err := f.broker.resolve(a)
	if err != nil {
		return cluster.Status{}, err
	}
	namesFolder := len(args)+len(f.sets) > 0
	if options.URL == "" || (namesFolder && f.broker.options.URL == "") {
		p, err := a.pipeline(args, f.sets)
		if err != nil {
			return cluster.Status{}, err
		}
		return cluster.ReadStatus(filepath.Join(p.Output, cluster.StatusFile))
	}
	broker, err := cluster.Connect(ctx, options)
	if err != nil {
		return cluster.Status{}, err
	}
	defer broker.Close()
	return broker.Status(ctx)
}

func printStatus(out io.Writer, status cluster.Status) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	if len(status.Runs) == 0 {
		fmt.Fprintln(w, "No run is in progress.")
	}
	for _, run := range status.Runs {
		printRunStatus(w, run)
	}
	if len(status.Workers) > 0 {
		fmt.Fprintln(w, "\nWORKER\tTHREADS\tSTAGES\tPROFILE\tDONE\tFAILED\tSTATE")
	} else if len(status.Runs) > 0 {
		fmt.Fprintln(w, "\nNo worker is connected.")
	}
	for _, worker := range status.Workers {
		state := "idle"
		if worker.Busy > 0 {
			state = "busy"
		}
		fmt.Fprintf(w, "%s\t%d\t%s\t%s\t%d\t%d\t%s\n", printable(worker.Name), worker.Threads,
			printable(cmp.Or(strings.Join(worker.Stages, ","), "all")), printable(worker.Build.Profile),
			worker.Completed, worker.Failed, printable(cmp.Or(worker.Unavailable, state)))
	}
	return w.Flush()
}

func printRunStatus(w io.Writer, run cluster.RunStatus) {
	fmt.Fprintf(w, "Run %s, for %s\n", printable(run.Name), time.Since(run.Started).Round(time.Second))
	if !run.Connected {
		fmt.Fprintln(w, "It cannot reach NATS.")
	}
	fmt.Fprintln(w, "  STAGE\tPROGRESS\tQUEUED\tRUNNING\tCOMPLETED\tRETRIED")
	for _, stage := range run.Stages {
		progress := "-"
		if stage.Total > 0 {
			progress = fmt.Sprintf("%d/%d", stage.Done, stage.Total)
		} else if stage.Done > 0 {
			progress = strconv.Itoa(stage.Done)
		}
		fmt.Fprintf(w, "  %s\t%s\t%d\t%d\t%d\t%d\n", printable(stage.Name), progress, stage.Queued, stage.Running, stage.Completed, stage.Retried)
	}
}

// printable keeps other machines' text from steering the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}
