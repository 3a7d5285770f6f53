package trackio

import (
	"regexp"
	"slices"
	"strings"
)

// A role is what a column's name says that it holds.
type role int

const (
	noRole role = iota
	positionRole
	otherAxisRole
	timeRole
	frameRole
	stepRole // a frame number, where no column has frameRole
	trackRole
	idRole // a track, where no column has trackRole: TrackMate's ID numbers the spots
	indexRole
)

var roles = func() map[string]role {
	all := map[string]role{}
	for r, names := range map[role]string{
		positionRole:  "x position pos positionx xposition posx xpos xcoord xcoordinate centroidx xcentroid",
		otherAxisRole: "y z positiony positionz",
		timeRole:      "t time times positiont timestamp seconds elapsed elapsedtime",
		frameRole:     "frame frames frameno framenumber frameindex frameid",
		stepRole:      "step slice",
		trackRole:     "particle particles particleid particleno track trackid trackno tracknumber trajectory trajectoryid traj trajid",
		idRole:        "id",
		indexRole:     "index unnamed0 indexlevel0",
	} {
		for name := range strings.FieldsSeq(names) {
			all[name] = r
		}
	}
	all[""] = indexRole
	return all
}()

var (
	unitSuffix  = regexp.MustCompile(`\s*[(\[].*[)\]]$|(\s+in\s+|\s*[_/ ]\s*)([nuµμmc]?m|microns?|px|pixels?|[nuµμm]?s|secs?|seconds|min)$`)
	punctuation = strings.NewReplacer(" ", "", "_", "", "-", "", ".", "", ":", "", "#", "", "\u00a0", "")
)

// plain strips a name of its case, unit and punctuation: "Position X [µm]" is "positionx".
func plain(name string) string {
	name = strings.ToLower(name)
	if unit := unitSuffix.FindStringIndex(name); unit != nil && unit[0] > 0 {
		name = name[:unit[0]]
	}
	return punctuation.Replace(name)
}

// stem returns what stands before the number in a name such as "Particle12", if there is one.
func stem(plainName string) (text string, numbered bool) {
	text = strings.TrimRight(plainName, "0123456789")
	return text, text != plainName
}

// headerScore counts the kinds of column that a line names, with more weight for those that were asked for.
func (c Columns) headerScore(names []string) (score int) {
	const enough = 1000 // of a wide table's names
	found := map[role]bool{}
	for _, name := range names[:min(len(names), enough)] {
		name = plain(name)
		if text, _ := stem(name); roles[text] != noRole && roles[text] != indexRole {
			found[roles[text]] = true
		}
	}
	for _, asked := range []string{c.X, c.T, c.ID} {
		if asked != "" && slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, asked) }) {
			score += 2
		}
	}
	return score + len(found)
}
