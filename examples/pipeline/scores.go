package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/driftwell-sci/driftwell/langevin"
	"github.com/driftwell-sci/driftwell/rollout"
)

// scoreboard is the error of each series against the reference, frame by frame.
type scoreboard map[string]rollout.Scores

func (s *study) score(ctx context.Context) (scoreboard, error) {
	unmoved, err := rollout.Collect(rollout.TeacherForced(ctx, rollout.Identity{}, s.reference[s.seed:]))
	if err != nil {
		return nil, err
	}
	frozen, err := rollout.Collect(rollout.ClosedLoop(ctx, rollout.Identity{}, s.reference[s.seed], s.times[s.seed:]))
	if err != nil {
		return nil, err
	}
	board := scoreboard{}
	for name, series := range map[string]frames{
		"histogram": s.histograms, "predictor_train": s.predictedTrain, "predictor_test": s.predictedTest,
		"teacher_forced": s.teacherForced, "identity_step": unmoved,
		"closed_loop": s.closedLoop, "from_tracks": s.fromTracks, "dense_closed_loop": s.denseLoop, "identity_closed_loop": frozen,
	} {
		if board[name], err = rollout.Compare(series, s.reference); err != nil {
			return nil, err
		}
	}
	return board, nil
}

// tabulate puts each model beside the trivial method that it has to beat.
func (s *study) tabulate(board scoreboard) {
	// among keeps the scores, of a series that starts at the given frame, whose frames are in a split.
	among := func(scores rollout.Scores, first int, split []int) (kept rollout.Scores) {
		for _, k := range split {
			if k >= first && k-first < len(scores) {
				kept = append(kept, scores[k-first])
			}
		}
		return kept
	}
	const raw, identity = "raw histogram", "returning the input"
	r, steps, unmoved := &s.Results, board["teacher_forced"], board["identity_step"]
	r.CompareErrors("predictor_test_l1", "Predictor, mean L1 on test frames", board["predictor_test"].MeanL1(), raw, among(board["histogram"], 0, s.test).MeanL1())
	r.CompareErrors("predictor_train_l1", "Predictor, mean L1 on training frames", board["predictor_train"].MeanL1(), raw, among(board["histogram"], 0, s.train).MeanL1())
	r.CompareErrors("teacher_forced_l1", "Dense, teacher-forced, mean L1", steps.MeanL1(), identity, unmoved.MeanL1())
	if heldOut := among(steps, s.seed, s.test); len(heldOut) > 0 {
		r.CompareErrors("teacher_forced_test_l1", "Dense, teacher-forced from test frames", heldOut.MeanL1(), identity, among(unmoved, s.seed, s.test).MeanL1())
	}
	frozen := board["identity_closed_loop"].WorstL1()
	r.CompareErrors("dense_closed_loop_worst_l1", "Dense, closed loop, worst L1", board["dense_closed_loop"].WorstL1(), identity, frozen)
	r.CompareErrors("closed_loop_worst_l1", "Markov, closed loop, worst L1", board["closed_loop"].WorstL1(), identity, frozen)
	if run := board["from_tracks"]; len(run) > 0 {
		r.CompareErrors("from_tracks_final_l1", "From tracks alone, final L1", run[len(run)-1].L1, raw, board["histogram"][len(s.times)-1].L1)
	}

	constant := func(key, label string, learned, truth langevin.Field) {
		got, isConstant := langevin.ConstantValue(learned)
		if want, ok := langevin.ConstantValue(truth); ok && isConstant {
			r.Compare(key, label, got, "true", want)
		}
	}
	constant("drift", "Markov, learned drift", s.markov.System().Drift, s.law.Drift)
	constant("diffusion", "Markov, learned diffusion", s.markov.System().Diffusion, s.law.Diffusion)
	if learned, truth := s.markov.System().Active, s.system.Active; truth.Propels() {
		r.Compare("speed", "Markov, learned speed", learned.Speed, "true", truth.Speed)
		r.Compare("rate", "Markov, learned rate", learned.Rate, "true", truth.Rate)
	}
}

func (b scoreboard) writeCSV(w io.Writer) error {
	text := []byte("series,t,l1,l2,mass,mean,variance,reference_mass,reference_mean,reference_variance\n")
	for _, name := range slices.Sorted(maps.Keys(b)) {
		for _, s := range b[name] {
			m, r := s.Model, s.Reference
			text = fmt.Appendf(text, "%s,%v,%v,%v,%v,%v,%v,%v,%v,%v\n", name, s.T, s.L1, s.L2, m.Mass, m.Mean, m.Variance, r.Mass, r.Mean, r.Variance)
		}
	}
	_, err := w.Write(text)
	return err
}
