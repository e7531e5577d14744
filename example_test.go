package chirpline_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/chirpline/chirpline"
	"github.com/chirpline/chirpline/evaluate"
	"github.com/chirpline/chirpline/matrix"
)

// Measure a picture and recover it from a quarter of its samples.
func Example() {
	model, err := chirpline.LoadModel("testdata/pictures/model.arrow")
	if err != nil {
		log.Fatal(err)
	}
	frame := matrix.New(model.Size(), 40) // or matrix.From(rows, columns, values)
	for i := range frame.Data {
		frame.Data[i] = float32(i) / float32(len(frame.Data)) // from black at the top to white
	}
	measured, err := model.Measure(frame)
	if err != nil {
		log.Fatal(err)
	}
	recovered, err := model.Recover(context.Background(), measured, chirpline.RecoverOptions{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%d×%d from %d×%d\n", recovered.Rows, recovered.Cols, measured.Rows, measured.Cols)
	fmt.Println("above 15 dB:", evaluate.Score(frame, recovered).PSNR > 15)
	// Output:
	// 16×40 from 4×40
	// above 15 dB: true
}

func ExampleModel_Recover_wrongShape() {
	model, err := chirpline.LoadModel("testdata/pictures/model.arrow")
	if err != nil {
		log.Fatal(err)
	}
	_, err = model.Recover(context.Background(), matrix.New(100, 4), chirpline.RecoverOptions{})
	fmt.Println(errors.Is(err, chirpline.ErrShape))
	fmt.Println(err)
	// Output:
	// true
	// wrong shape: 100×4, where the model takes 4 rows and a column for each time step; is it transposed?
}

func ExampleModel_RecoverFile() {
	model, err := chirpline.LoadModel("testdata/spectrograms/model.arrow")
	if err != nil {
		log.Fatal(err)
	}
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	columns := 0
	options := chirpline.RecoverOptions{Method: evaluate.NonNegativeL1, Progress: func(n int) { columns += n }}
	err = model.RecoverFile(context.Background(), "testdata/spectrograms/measurements.arrow", filepath.Join(folder, "recovered.png"), options)
	fmt.Println(columns, "columns, error:", err)
	// Output: 16 columns, error: <nil>
}

func ExampleModel_Evaluate() {
	model, err := chirpline.LoadModel("testdata/spectrograms/model.arrow")
	if err != nil {
		log.Fatal(err)
	}
	scores, err := model.Evaluate(context.Background(), "builtin:sinusoids", chirpline.EvaluateOptions{})
	if err != nil {
		log.Fatal(err)
	}
	for _, summary := range evaluate.Summarize(scores.Rows) {
		fmt.Println(summary.Set, summary.Method) // and summary.MedianSNR, summary.MeanPSNR, ...
	}
	// Output:
	// builtin:sinusoids sista-rnn
	// builtin:sinusoids linear
}

func ExampleModel_Sensing() {
	model, err := chirpline.LoadModel("testdata/pictures/model.arrow")
	if err != nil {
		log.Fatal(err)
	}
	matrices := model.Sensing()
	for t := range 4 {
		a := matrices[t%len(matrices)]
		fmt.Printf("column %d: matrix %d, %d×%d\n", t, t%len(matrices), a.Rows, a.Cols)
	}
	// Output:
	// column 0: matrix 0, 4×16
	// column 1: matrix 1, 4×16
	// column 2: matrix 2, 4×16
	// column 3: matrix 0, 4×16
}
