package main

import "github.com/spf13/cobra"

func commands(a *app) []*cobra.Command {
	return []*cobra.Command{
		// Pipelines.
		newSchemaCommand(),

		// Clusters.
		newStatusCommand(a),

		// Saved models.
		newMeasureCommand(a),
		newRecoverCommand(a),
		newEvaluateCommand(a),

		// Saved dictionaries.

		// The program itself.
		newVersionCommand(),
		newCompletionCommand(),
	}
}
