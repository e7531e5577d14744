package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// command prepares the files for a small job, and returns its arguments.
type command func(context.Context, *lab) ([]string, error)

func commandRow(name string, prepare command) row {
	return row{
		name: "command-" + name, work: "the whole process of `chirpline " + name + "` on one small file", goal: goal{seconds: 0.05},
		round: func(ctx context.Context, l *lab) (sample, error) {
			args, err := prepare(ctx, l)
			if err != nil {
				return sample{}, err
			}
			seconds, err := medianSeconds(func() error { return l.chirpline(ctx, args...) })
			return sample{ours: seconds}, err
		},
	}
}

// trained runs a pipeline once, and returns the path of one of its results.
func (l *lab) trained(ctx context.Context, result, text string) (string, error) {
	dir, err := l.once("for-"+result, func(dir string) error {
		_, err := l.runPipeline(ctx, dir, text)
		return err
	})
	return filepath.Join(resultsIn(dir), result), err
}

// recoverCommand recovers one photograph with a model of the default shape.
func recoverCommand(ctx context.Context, l *lab) ([]string, error) {
	const pipeline = "ingest: {train: %q}\ntrain: {steps: 10}\nevaluate: {methods: [linear]}\n"
	const count = 100
	photos, err := l.photos(count)
	if err != nil {
		return nil, err
	}
	model, err := l.trained(ctx, "model.arrow", fmt.Sprintf(pipeline, photos))
	if err != nil {
		return nil, err
	}
	measured, err := l.once("measured.arrow", func(path string) error {
		return l.chirpline(ctx, "measure", "--model", model, photoPath(photos, 0), "-o", path)
	})
	return []string{"recover", "--model", model, measured, "-o", filepath.Join(l.scratch, "recovered.png")}, err
}

// featuresCommand describes one spoken digit with a dictionary of the default size.
func featuresCommand(ctx context.Context, l *lab) ([]string, error) {
	digits := filepath.Join(l.data, "digits")
	clips, err := os.ReadDir(filepath.Join(digits, "test", "0"))
	if err != nil || len(clips) == 0 {
		return nil, fmt.Errorf("no spoken digits to test on in %s: %w", digits, err)
	}
	dictionary, err := l.trained(ctx, "dictionary.arrow", fmt.Sprintf("featurex: {train: %q}\n", filepath.Join(digits, "train")))
	clip := filepath.Join(digits, "test", "0", clips[0].Name())
	return []string{"features", "--dictionary", dictionary, clip, "-o", filepath.Join(l.scratch, "features.csv")}, err
}

func evaluationRow() row {
	return row{
		name: "evaluate", work: "the evaluate and report stages, as a share of the default run", peer: "whole run", goal: goal{share: 0.1},
		round: func(ctx context.Context, l *lab) (sample, error) {
			text, err := os.ReadFile(filepath.Join(l.root, "pipeline.yaml"))
			if err == nil {
				err = l.chirpline(ctx, "version") // builds the program outside the timing
			}
			if err != nil {
				return sample{}, err
			}
			start := time.Now()
			record, err := l.timeStages(ctx, string(text))
			evaluate, report := record.Seconds["evaluate"], record.Seconds["report"]
			note := fmt.Sprintf("evaluate %.2f s, report %.2f s", evaluate, report)
			return sample{ours: evaluate + report, peer: time.Since(start).Seconds(), note: note}, err
		},
	}
}
