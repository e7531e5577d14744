package config

import (
	"regexp"
	"strings"
)

const builtinPrefix = "builtin:"

var checksumForm = regexp.MustCompile(`^(?i:sha256:[0-9a-f]{64}|md5:[0-9a-f]{32})$`)

func isBuiltin(location string) bool {
	return strings.HasPrefix(location, builtinPrefix)
}

func isURL(location string) bool {
	return strings.Contains(location, "://")
}

// keyedSource is a source and the key that names it.
type keyedSource struct {
	key string
	*Source
}

func (p *Pipeline) sources() []keyedSource {
	var all []keyedSource
	if p.Ingest != nil {
		all = append(all, keyedSource{"ingest.train", &p.Ingest.Train})
		for i, set := range p.Ingest.Test {
			key := "ingest.test." + set.Name
			if _, named := p.places[key]; !named {
				key = "ingest.test"
			}
			all = append(all, keyedSource{key, &p.Ingest.Test[i].Source})
		}
	}
	if p.Featurex != nil {
		all = append(all, keyedSource{"featurex.train", &p.Featurex.Train})
		if p.Featurex.Test != nil {
			all = append(all, keyedSource{"featurex.test", p.Featurex.Test})
		}
	}
	return all
}

func (p *Pipeline) checkSources() error {
	for _, s := range p.sources() {
		if s.Checksum != "" && !checksumForm.MatchString(s.Checksum) {
			return p.Errorf(s.key+".checksum", "want sha256: and 64 hexadecimal digits, or md5: and 32")
		}
	}
	return nil
}
