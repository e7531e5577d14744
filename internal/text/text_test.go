package text

import "testing"

func TestNamesStayDistinctAndInert(t *testing.T) {
	for got, want := range map[string]string{
		Valid("caf\xe9 é\ufffd", "%%%02X"):                 "caf%E9 é\ufffd",
		Printable("a\x1b[2J\n\u202e é"):                    `a\x1b[2J\n\u202e é`,
		Columns([][]string{{"a\tb", "c", ""}, {"é", "d"}}): "a\\tb  c\né     d\n",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
