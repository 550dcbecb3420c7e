about: Lost packets, left as zeros
_target_: bench.distortions.packet_loss.PacketLoss
share: 0.1  # of each recording's packets
packet_ms: 20
