#include "fused_launch.cuh"
#include "fused_lstm.hpp"
#include "tensor_matrix.cuh"

namespace gatework::cuda {

// The teams of both directions must be on the card at once.
bool can_fuse_mixed(const Card& card, int hidden) {
  const int team =
      hidden <= 256 ? TensorMatrix<256, false>::blocks : TensorMatrix<512, false>::blocks;
  return hidden <= 128 || (hidden <= 512 && 2 * team <= card.multiprocessors);
}

void run_fused_mixed(Stream& stream, const LstmForward& job, Buffer& scratch) {
  launch_smallest<TensorMatrix, 64, 96, 128, 256, 512>(stream, job, scratch);
}

void run_fused_mixed(Stream& stream, const LstmBackward& job, Buffer& scratch) {
  launch_smallest<TensorMatrix, 64, 96, 128, 256, 512>(stream, job, scratch);
}

}  // namespace gatework::cuda
