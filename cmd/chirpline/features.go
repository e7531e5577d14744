package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"github.com/chirpline/chirpline"
	"github.com/chirpline/chirpline/ingest"
	"github.com/chirpline/chirpline/internal/output"
)

func newFeaturesCommand(a *app) *cobra.Command {
	var flags dictionaryFlags
	var options chirpline.FeatureOptions
	cmd := &cobra.Command{
		Use:   "features --dictionary FILE RECORDING... -o OUT",
		Short: "Give each recording a feature vector and a predicted class",
		Long: `Apply a saved dictionary to recordings of any rate and length.

A RECORDING is a WAV, FLAC, .npy or CSV file, or a folder or archive of them.
Each gets a row: its predicted class, the share of it that is unique to each
class or common, and the activation of every atom. With --per-window each gets
timestamped rows instead, to find events in a long recording. A .npy or .png
output holds the activations alone.`,
		Example: `  chirpline features --dictionary out/latest/dictionary.arrow recordings/ -o features.parquet
  chirpline features --dictionary out/latest/dictionary.arrow night.wav --per-window -o events.parquet`,
		Args: cobra.MinimumNArgs(1),
		RunE: flags.run(func(cmd *cobra.Command, d *chirpline.Dictionary, inputs []string) error {
			stage := a.progress().Start("features", "rows", 0)
			defer stage.Abort()
			options.Rate, options.Progress = flags.rate, stage.Add
			skipped, err := d.WriteFeatures(cmd.Context(), inputs, flags.out, options)
			if err != nil {
				return err
			}
			stage.Done()
			a.warnSkipped(skipped)
			return nil
		}),
	}
	flags.register(cmd, matrixOutputHelp)
	cmd.Flags().BoolVar(&options.PerWindow, "per-window", false, "write timestamped rows, half a window apart")
	return cmd
}

// dictionaryFlags are what the commands that apply a saved dictionary share.
type dictionaryFlags struct {
	dictionary, out string
	rate            float64
}

func (f *dictionaryFlags) register(cmd *cobra.Command, outputHelp string) {
	cmd.Flags().StringVar(&f.dictionary, "dictionary", "", "a run's dictionary.arrow, as `FILE`")
	cmd.Flags().StringVarP(&f.out, "output", "o", "", outputHelp)
	cmd.Flags().Float64Var(&f.rate, "rate", 0, "the sample rate of .npy and CSV signals, in `HERTZ`")
	// These fail only for a flag that was not defined.
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("dictionary"), cmd.MarkFlagFilename("dictionary", "arrow"), cmd.MarkFlagRequired("output")))
}

// run loads the dictionary for body, and reports a missing rate or a badly chosen output as bad usage.
func (f *dictionaryFlags) run(body func(*cobra.Command, *chirpline.Dictionary, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if !(f.rate >= 0) || math.IsInf(f.rate, 0) {
			return usagef("--rate must be a positive number of samples a second")
		}
		d, err := chirpline.LoadDictionary(f.dictionary)
		if err != nil {
			return err
		}
		switch err = body(cmd, d, args); {
		case errors.Is(err, ingest.ErrNoRate):
			return usageError{fmt.Errorf("%w: give it with --rate", err)}
		case errors.Is(err, output.ErrExtension), errors.Is(err, output.ErrIsInput):
			return usageError{err}
		}
		return err
	}
}
