package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/chirpline/chirpline/stages/schedule"
	"github.com/chirpline/chirpline/train"
)

// ValidationSet is the name that results give the validation split.
const ValidationSet = "validation"

const maxSetName = 100

// check refuses keys that are each in range but do not go together.
func (p *Pipeline) check() error {
	if p.Ingest == nil && p.Featurex == nil {
		return p.Errorf("", "nothing to run: give ingest.train, featurex.train or both")
	}
	for _, check := range []func() error{
		p.checkSchedule, p.checkSources, p.checkMeasure, p.checkLength, p.checkTrain, p.checkFeaturex, p.checkFloor,
	} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) checkSchedule() error {
	if _, err := schedule.Zone(p.TimeZone); err != nil {
		return p.Errorf("timezone", "%v", err)
	}
	if p.Schedule != "" {
		if _, err := schedule.Parse(p.Schedule, p.TimeZone); err != nil {
			return p.Errorf("schedule", "%v", err)
		}
	}
	return nil
}

func (p *Pipeline) checkMeasure() error {
	if p.Measure.Cycle > 1 && p.Measure.Sensing == train.Fixed {
		return p.Errorf("measure.cycle", "fixed sensing has one matrix; set measure.sensing to cycled or learned")
	}
	return nil
}

func (p *Pipeline) checkLength() error {
	if p.Train.Steps == 0 || p.Train.Epochs == 0 {
		return nil
	}
	// The command line's word replaces the file's.
	switch steps, epochs := p.places["train.steps"] == setFlag, p.places["train.epochs"] == setFlag; {
	case steps && !epochs:
		p.Train.Epochs = 0
	case epochs && !steps:
		p.Train.Steps = 0
	default:
		return p.Errorf("train.epochs", "give steps or epochs, not both")
	}
	return nil
}

// checkTrain has the trainer judge its settings before any data is read.
func (p *Pipeline) checkTrain() error {
	if p.Ingest == nil {
		return nil
	}
	if _, given := p.places["train.patience"]; given && p.Train.Patience == 0 {
		return p.Errorf("train.patience", "must be at least 1, or -1 never to stop early")
	}
	if p.Measure.Matrix != "" {
		return nil // The matrix decides the shape, and is not read yet.
	}
	// Defaults differ by the kind of frame, which may not be known yet.
	var err error
	for _, spectrogram := range []bool{true, false} {
		settings := p.TrainSettings()
		settings.Spectrogram = spectrogram
		if _, err = settings.Resolve(1); err == nil {
			return nil
		}
	}
	return p.locate(err, "train")
}

func (p *Pipeline) checkFeaturex() error {
	if p.Featurex == nil {
		return nil
	}
	if err := p.FeaturexSettings().Validate(); err != nil {
		return p.locate(err, "featurex")
	}
	return nil
}

func (p *Pipeline) checkFloor() error {
	if p.Floor == nil {
		return nil
	}
	if names := p.scoreNames(); !slices.Contains(names, p.Floor.Score) {
		return p.Errorf("floor.score", "this pipeline has no score %q; %s", p.Floor.Score, suggestValue(p.Floor.Score, names))
	}
	return nil
}

// scoreNames lists the scores that a run of the pipeline may give.
func (p *Pipeline) scoreNames() []string {
	var names []string
	if p.Ingest != nil {
		for _, set := range append(Sets{{Name: ValidationSet}}, p.Ingest.Test...) {
			for _, metric := range []string{"psnr_db", "snr_db", "median_snr_db", "ssim"} {
				names = append(names, set.Name+"."+metric)
			}
		}
	}
	if p.Featurex != nil {
		names = append(names, "featurex.train_accuracy", "featurex.routing.x_y", "featurex.routing.x_y_z", "featurex.routing.x_y_xy")
		if p.Featurex.Test != nil {
			names = append(names, "featurex.accuracy")
		}
	}
	return names
}

func checkSetName(name string) error {
	switch {
	case name == ValidationSet || name == "train":
		return fmt.Errorf("the name %q is taken by a split of ingest.train; choose another", name)
	case name == "" || len(name) > maxSetName || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("a set's name is 1 to 100 bytes of text on one line")
	}
	return nil
}
