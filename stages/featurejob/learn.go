package featurejob

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/chirpline/chirpline/featurex"
	"github.com/chirpline/chirpline/schema"
	"github.com/chirpline/chirpline/stages/cluster"
	"github.com/chirpline/chirpline/stages/engine"
)

// taskValues bounds the spectrograms that one task holds: 512 MB, or nine hours of speech.
const taskValues = 1 << 27

type learnSettings struct {
	Recipe       featurex.Recipe
	Spectrograms []engine.Matrix
}

func learnClass(ctx context.Context, env cluster.Env, s learnSettings) ([]byte, error) {
	spectrograms, err := fetch(ctx, env, s.Spectrograms)
	if err != nil {
		return nil, err
	}
	learned, err := featurex.Learn(ctx, spectrograms, s.Recipe, env.Threads)
	if errors.Is(err, featurex.ErrSilent) {
		return nil, cluster.Permanent(err)
	}
	if err != nil {
		return nil, err
	}
	return schema.MarshalLearned(learned)
}

func learnTask(spectrograms []engine.Matrix, r featurex.Recipe) engine.Task {
	spectrograms = sample(spectrograms, r.Windows, taskValues)
	return engine.Task{
		Stage: Stage, Kind: stepDictionaries, Version: dictionariesVersion, Wide: true,
		Settings: learnSettings{r, spectrograms}, Inputs: packs(spectrograms), Identity: []any{r, digests(spectrograms)},
	}
}

func (j *job) learnOne(ctx context.Context, spectrograms []engine.Matrix, r featurex.Recipe) (featurex.Learned, error) {
	object, err := j.Do(ctx, learnTask(spectrograms, r))
	if err != nil {
		return featurex.Learned{}, err
	}
	return read(ctx, j.Env(), object, schema.UnmarshalLearned)
}

// learn settles the width and the atom count, and learns each class's dictionary.
func (j *job) learn(ctx context.Context) error {
	reads := j.reads("windows", "width", "atoms", "sparsity", "iterations")
	reads["seed"] = j.pipeline.Seed
	return j.Stage(ctx, stepDictionaries, reads, func(ctx context.Context) error {
		var trials []featurex.Trial
		var err error
		if j.recipe, trials, err = j.corpus.CrossValidate(ctx, j.settings.Recipes(j.analysis)); err != nil {
			return err
		}
		j.reportChoice(trials)
		tasks := make([]engine.Task, len(j.corpus.Classes))
		for class, spectrograms := range j.corpus.Recordings {
			tasks[class] = learnTask(spectrograms, j.recipe)
		}
		if j.learned, err = j.doAll(ctx, stepDictionaries, "classes", tasks); err != nil {
			return err
		}
		return j.reportCurves(ctx)
	})
}

func (j *job) reportChoice(trials []featurex.Trial) {
	resolved := j.reads("spectrogram", "windows", "sparsity", "iterations", "method", "classifier")["featurex"]
	j.Resolved("featurex", resolved)
	j.Resolved("featurex", section{"width": j.recipe.Width, "atoms": j.recipe.Atoms})
	if len(trials) == 0 {
		return
	}
	rows := []string{"width\tatoms\taccuracy\terror\t"}
	for _, t := range trials {
		row := fmt.Sprintf("%d\t%d\t%.1f%%\t%.4f\t", t.Width, t.Atoms, 100*t.Accuracy, t.Error)
		if t.Width == j.recipe.Width && t.Atoms == j.recipe.Atoms {
			row += "chosen"
		}
		rows = append(rows, row)
		series := fmt.Sprintf("width %d", t.Width)
		j.History(
			schema.HistoryRow{Stage: "cross-validation", Series: series, Step: t.Atoms, Metric: "accuracy", Value: t.Accuracy},
			schema.HistoryRow{Stage: "cross-validation", Series: series, Step: t.Atoms, Metric: "error", Value: t.Error})
	}
	j.printTable("Cross-validation", rows)
}

// printTable adds rows of tab-separated cells to the run's closing text.
func (j *job) printTable(title string, rows []string) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(table, strings.Join(rows, "\n")) // a strings.Builder cannot fail
	_ = table.Flush()
	j.Print(title + "\n" + text.String())
}

func (j *job) reportCurves(ctx context.Context) error {
	for class, name := range j.corpus.Classes {
		learned, err := read(ctx, j.Env(), j.learned[class], schema.UnmarshalLearned)
		if err != nil {
			return err
		}
		if learned.Atoms.Rows < j.recipe.Atoms {
			j.Progress.Logger().Warn("a class has fewer distinct windows than atoms, and gets an atom for each", "class", name, "windows", learned.Atoms.Rows)
		}
		for i, value := range learned.Errors {
			j.History(schema.HistoryRow{Stage: stepDictionaries, Series: name, Step: i + 1, Metric: "error", Value: value})
		}
	}
	return nil
}
