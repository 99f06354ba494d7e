"""Pretrained sentence encoders. The rest of the package sees them through `protocol.Encoder`."""
