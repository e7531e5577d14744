package ingest

import (
	"errors"
	"fmt"
	"testing"
)

func TestTimesWithoutValuesAreNoSignal(t *testing.T) {
	table := "time,value\n"
	for i := range 50 {
		table += fmt.Sprintf("%g,\n", float64(i)/8)
	}
	if _, err := DecodeAudio([]byte(table), 8); !errors.Is(err, errOnlyClocks) {
		t.Fatal(err)
	}
}
