from torchaudio.models.conformer import Conformer
from torchaudio.models.emformer import Emformer
from torchaudio.models.rnnt import RNNT, emformer_rnnt_base, emformer_rnnt_model

__all__ = ["RNNT", "Conformer", "Emformer", "emformer_rnnt_base", "emformer_rnnt_model"]
