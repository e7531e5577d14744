package evaluate

import (
	"encoding/json"
	"math"
	"strings"
	"testing"
)

func sampleRows() []Row {
	return []Row{
		{"tones", "a", "", Network, Scores{SNR: 1, PSNR: 20, SSIM: 0.5}},
		{"tones", "b", "", Network, Scores{SNR: 150, PSNR: 150, SSIM: 1}},
		{"tones", "b", "", Homotopy, Scores{SNR: -2.5, PSNR: 9, SSIM: 0.25}},
		{"tones", "c", "", Network, Scores{SNR: 5, PSNR: 30, SSIM: 0.5}},
		{"tones", "d", "", Network, Scores{SNR: math.NaN(), PSNR: 40, SSIM: 1}},
		{"blank", "e\x1b[2J\n", "", Network, Scores{SNR: math.NaN(), PSNR: 10}},
	}
}

func TestSummariesLeaveOutConstantFrames(t *testing.T) {
	summaries := Summarize(sampleRows())
	want := Summary{Set: "tones", Method: Network, Items: 4, MeanPSNR: 60, MedianSNR: 5, MeanSNR: 52, MeanSSIM: 0.75}
	if len(summaries) != 3 || summaries[0] != want {
		t.Fatalf("%+v", summaries)
	}
	text, err := json.Marshal(summaries[2])
	if err != nil || !strings.Contains(string(text), `"median_snr_db":null`) {
		t.Errorf("%s, %v", text, err)
	}
}

func TestShowcase(t *testing.T) {
	if best, median, worst := Showcase(sampleRows()[:5]); best != 1 || median != 3 || worst != 2 {
		t.Error(best, median, worst)
	}
}

func TestTable(t *testing.T) {
	const want = `tones: SNR / PSNR, dB          sista-rnn        homotopy
b                        150.00 / 150.00   -2.50 /  9.00
median SNR / mean PSNR      5.00 / 60.00   -2.50 /  9.00
mean SSIM                          0.750           0.250
items scored                           4               1

blank: SNR / PSNR, dB    sista-rnn
e\x1b[2J\n               - / 10.00
median SNR / mean PSNR   - / 10.00
mean SSIM                    0.000
items scored                     1
`
	if got := Table(sampleRows()); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
