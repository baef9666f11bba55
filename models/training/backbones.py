"""The public networks that training starts from. Run this module to download them ahead of time."""

import timm

MOBILENET = "mobilenetv3_large_100.ra_in1k"
DINO = "vit_small_patch14_dinov2.lvd142m"
# It stands in for the published method's ResNet50V2, whose ImageNet weights could not be had.
RESNET = "resnet50.a1_in1k"

if __name__ == "__main__":
    for name in (MOBILENET, DINO, RESNET):
        timm.create_model(name, pretrained=True)
