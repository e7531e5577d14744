package config

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/chirpline/chirpline/stages/schedule"
)

// ValidationSet is the name that results give the validation split.
const ValidationSet = "validation"

const maxSetName = 100

// check refuses keys that are each in range but do not go together.
func (p *Pipeline) check() error {
	if p.Ingest == nil && p.Featurex == nil {
		return p.Errorf("", "nothing to run: give ingest.train, featurex.train or both")
	}
	for _, check := range []func() error{p.checkSchedule, p.checkSources, p.checkMeasure, p.checkTrain} {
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
	m := p.Measure
	switch {
	case p.Preprocess.Size > 0 && m.Rows > p.Preprocess.Size:
		return p.Errorf("measure.rows", "%d is more than the %d values in a column (preprocess.size)", m.Rows, p.Preprocess.Size)
	case m.Cycle > 1 && m.Sensing == "fixed":
		return p.Errorf("measure.cycle", "fixed sensing has one matrix; set measure.sensing to cycled or learned")
	}
	return nil
}

func (p *Pipeline) checkTrain() error {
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

func checkSetName(name string) error {
	switch {
	case name == ValidationSet || name == "train":
		return fmt.Errorf("the name %q is taken by a split of ingest.train; choose another", name)
	case name == "" || len(name) > maxSetName || strings.ContainsFunc(name, unicode.IsControl):
		return errors.New("a set's name is 1 to 100 bytes of text on one line")
	}
	return nil
}
