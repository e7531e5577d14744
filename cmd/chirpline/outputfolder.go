package main

import (
	"os"

	"github.com/spf13/cobra"
)

// onOutputFolder completes a command that works on an output folder, which the
// user names directly or by its pipeline file.
func onOutputFolder(a *app, cmd *cobra.Command, run func(output string, asJSON bool) error) *cobra.Command {
	var sets []string
	addSetFlag(cmd, &sets)
	asJSON := cmd.Flags().Bool("json", false, "print the result as JSON")
	cmd.Use += " [FILE | OUTPUT]"
	cmd.Args = cobra.MaximumNArgs(1)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		output, err := a.outputFolder(args, sets)
		if err != nil {
			return err
		}
		return run(output, *asJSON)
	}
	return cmd
}

func (a *app) outputFolder(args, sets []string) (string, error) {
	if len(args) > 0 {
		if info, err := os.Stat(args[0]); err == nil && info.IsDir() {
			return args[0], nil
		}
	}
	p, err := a.pipeline(args, sets)
	if err != nil {
		return "", err
	}
	return p.Output, nil
}
