// Package nn builds, differentiates and trains dense networks. It knows no physics.
//
// Each layer computes y = f(x·W + b). [Dense] stacks layers and [Join] puts
// networks side by side, so that encoders can feed a decoder.
//
// Derivatives of the outputs in the inputs, to second order, are carried
// forward with the values as a [Jet] (Griewank and Walther, Evaluating
// Derivatives, chapter 13). An [Objective] may use them in its loss, as the
// residual of a differential equation does, and its gradient in the weights is
// taken through them in reverse mode.
//
// [Train] is the whole loop: shuffling, a schedule, validation, early stopping
// and the return to the best weights. A [Trainer] takes single Adam steps for
// those who write their own.
//
// Every value that passes in or out is float64. Inside, a network computes in
// the [Precision] that it was built with. Results do not depend on the number
// of workers, and are the same bits with AVX2 and AVX-512.
package nn
