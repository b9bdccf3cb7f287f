"""A small one-dimensional convolutional network, trained through skorch."""

from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight

from bearinglab.classifiers.on_samples import ONE_AT_A_TIME, SampleClassifier
from bearinglab.support.settings import Count, Positive, Whole

CHANNELS = (16, 32, 64, 64, 64)
WIDE_KERNEL, WIDE_STRIDE = 64, 16
SETTLING_STEPS = 100
"""Batch normalisation's running statistics forget their arbitrary start by a tenth each step."""


class Cnn(SampleClassifier):
    """One wide convolution and four narrow ones, averaged over time. Needs the `cnn` extra.

    It trains on the CPU for a fixed number of epochs, with classes weighted equally. The weights
    are kept as NumPy arrays, so a saved model holds nothing of PyTorch's and no pickle.

    Parameters
    ----------
    epochs, batch_size : passes over the training windows, and windows in each step
    learning_rate : Adam's at the start; it falls to 0 along a cosine
    random_state : decides the first weights and the order of the windows

    Examples
    --------
    >>> X = np.sin(np.outer([0.1, 0.11, 1.0, 1.1], np.arange(512)))
    >>> Cnn().fit(X, ["low", "low", "high", "high"]).predict(X[:1])  # doctest: +SKIP
    array(['low'], dtype='<U4')
    """

    extra, libraries = "cnn", ("torch", "skorch")
    min_samples = WIDE_STRIDE * 2 ** len(CHANNELS)

    def __init__(
        self,
        epochs: Count = 30,
        batch_size: Count = 32,
        learning_rate: Positive = 0.003,
        random_state: Whole | None = None,
    ) -> None:
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _fit(self, X: np.ndarray, codes: np.ndarray) -> None:
        import torch
        from skorch import NeuralNetClassifier
        from skorch.callbacks import LRScheduler

        weights = compute_class_weight("balanced", classes=np.unique(codes), y=codes)
        series = self._as_series(X)
        with ONE_AT_A_TIME, torch.random.fork_rng(devices=[]):
            torch.manual_seed(check_random_state(self.random_state).randint(2**31 - 1))
            trainer = NeuralNetClassifier(
                _network(len(self.classes_)),
                criterion=torch.nn.CrossEntropyLoss(torch.tensor(weights, dtype=torch.float32)),
                optimizer=torch.optim.Adam,
                lr=self.learning_rate,
                callbacks=[LRScheduler("CosineAnnealingLR", T_max=self.epochs)],
                max_epochs=self.epochs,
                batch_size=self.batch_size,
                iterator_train__shuffle=True,
                train_split=None,
                verbose=0,
            ).fit(series, codes.astype(np.int64))
            batches = torch.utils.data.DataLoader(
                torch.utils.data.TensorDataset(torch.from_numpy(series)),
                self.batch_size,
                shuffle=True,
            )
            if self.epochs * len(batches) < SETTLING_STEPS:
                torch.optim.swa_utils.update_bn(batches, trainer.module_)
        self.weights_ = {name: each.numpy() for name, each in trainer.module_.state_dict().items()}

    def _probabilities(self, X: np.ndarray) -> np.ndarray:
        series = self._as_series(X)
        import torch

        with ONE_AT_A_TIME, torch.random.fork_rng(devices=[]):  # building draws random weights
            network = _network(len(self.classes_)).eval()
        network.load_state_dict({name: torch.tensor(each) for name, each in self.weights_.items()})
        with torch.inference_mode():
            scores = torch.cat([*map(network, torch.from_numpy(series).split(self.batch_size))])
        return np.asarray(softmax(scores.numpy().astype(float), axis=1))


def _network(n_classes: int) -> Any:
    from torch import nn

    padding = (WIDE_KERNEL - WIDE_STRIDE) // 2
    wide = nn.Conv1d(1, CHANNELS[0], WIDE_KERNEL, stride=WIDE_STRIDE, padding=padding)
    narrow = [nn.Conv1d(before, after, 3, padding=1) for before, after in pairwise(CHANNELS)]
    blocks = [
        nn.Sequential(each, nn.BatchNorm1d(each.out_channels), nn.ReLU(), nn.MaxPool1d(2))
        for each in (wide, *narrow)
    ]
    average = nn.AdaptiveAvgPool1d(1)
    return nn.Sequential(*blocks, average, nn.Flatten(), nn.Linear(CHANNELS[-1], n_classes))
