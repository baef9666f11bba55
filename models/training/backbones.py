"""The public networks that training starts from. Running this downloads those that tests need."""

from typing import Any

import timm

from models.training.errors import TrainingError

MOBILENET = "mobilenetv3_large_100.ra_in1k"
SMALL_MOBILENET = "mobilenetv4_conv_small.e2400_r224_in1k"
DINO = "vit_small_patch14_dinov2.lvd142m"
# It stands in for the published method's ResNet50V2, whose ImageNet weights could not be had.
RESNET = "resnet50.a1_in1k"


def backbone(name: str, *, pretrained: bool = True, **options: Any) -> Any:
    try:
        return timm.create_model(name, pretrained=pretrained, **options)
    except OSError as error:
        raise TrainingError(
            f"The backbone {name} could not be downloaded from huggingface.co. "
            "Check the connection, then run the same command again."
        ) from error


if __name__ == "__main__":
    for name in (MOBILENET, DINO, RESNET):
        backbone(name)
