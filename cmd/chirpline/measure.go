package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/chirpline/chirpline"
	"github.com/chirpline/chirpline/internal/output"
)

func newMeasureCommand(a *app) *cobra.Command {
	var flags modelFlags
	var options chirpline.MeasureOptions
	var matrices bool
	cmd := &cobra.Command{
		Use:   "measure --model FILE INPUT... -o OUT",
		Short: "Take a model's measurements of images, recordings or arrays",
		Long: `Take the measurements that a sensor with the model's sensing matrices would.

An INPUT is an image, a recording, an array (.npy, CSV, Arrow, Parquet), or a
folder or archive of them. Images are made gray, cropped and resized as in
training. Arrays need the model's number of rows, and keep their values and
their length. With --matrices, write the sensing matrices themselves.`,
		Example: `  chirpline measure --model out/latest/model.arrow photo.jpg -o measured.npy
  chirpline measure --model out/latest/model.arrow recordings/ -o measured.parquet
  chirpline measure --model out/latest/model.arrow --matrices -o sensing.csv`,
		Args: func(_ *cobra.Command, inputs []string) error {
			if matrices == (len(inputs) > 0) {
				return errors.New("give either inputs to measure or --matrices")
			}
			return checkHop(options.Hop)
		},
		RunE: flags.run(func(cmd *cobra.Command, model *chirpline.Model, inputs []string) error {
			if matrices {
				return model.ExportSensing(flags.out)
			}
			stage := a.progress().Start("measure", "columns", 0)
			defer stage.Abort()
			options.Progress = stage.Add
			measured, err := model.MeasureFiles(cmd.Context(), inputs, flags.out, options)
			if err != nil {
				return err
			}
			stage.Done()
			a.warnSkipped(measured.Skipped)
			if measured.OutOfRange != "" {
				a.progress().Logger().Warn("the model expects values from 0 to 1, and recovers larger ones less well", "item", measured.OutOfRange)
			}
			return nil
		}),
	}
	flags.register(cmd, matrixOutputHelp, true)
	cmd.Flags().BoolVar(&matrices, "matrices", false, "write the sensing matrices, to program a sensor")
	cmd.Flags().IntVar(&options.Hop, "hop", 0, hopHelp)
	return cmd
}

const (
	matrixOutputHelp = "write to `OUT`: .arrow, .parquet, .npy, .csv or .png"
	hopHelp          = "`SAMPLES` between the columns of a recording's spectrogram (default: as in training)"
)

func checkHop(hop int) error {
	if hop < 0 {
		return errors.New("--hop cannot be negative")
	}
	return nil
}

// modelFlags are what the commands that apply a saved model share.
type modelFlags struct{ model, out string }

func (f *modelFlags) register(cmd *cobra.Command, outputHelp string, needsOutput bool) {
	cmd.Flags().StringVar(&f.model, "model", "", "a run's model.arrow, as `FILE`")
	cmd.Flags().StringVarP(&f.out, "output", "o", "", outputHelp)
	// These fail only for a flag that was not defined.
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("model"), cmd.MarkFlagFilename("model", "arrow")))
	if needsOutput {
		cobra.CheckErr(cmd.MarkFlagRequired("output"))
	}
}

// run loads the model for body, and reports a badly chosen output as bad usage.
func (f *modelFlags) run(body func(*cobra.Command, *chirpline.Model, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		model, err := chirpline.LoadModel(f.model)
		if err != nil {
			return err
		}
		err = body(cmd, model, args)
		if errors.Is(err, output.ErrExtension) || errors.Is(err, output.ErrIsInput) {
			return usageError{err}
		}
		return err
	}
}

func (a *app) warnSkipped(skipped []chirpline.Skipped) {
	for _, file := range skipped {
		a.progress().Logger().Warn("skipped", "item", file.Item, "reason", file.Reason.Error())
	}
}
