from .calibration.model import Calibration as Calibration
from .calibration.model import Verdict as Verdict
from .comparison import Comparison as Comparison
from .comparison import compare as compare
from .errors import FaceGraphError as FaceGraphError
from .errors import GalleryError as GalleryError
from .errors import InvalidInputError as InvalidInputError
from .errors import MissingExtraError as MissingExtraError
from .errors import ModelError as ModelError
from .errors import NoFaceError as NoFaceError
from .errors import SeveralFacesError as SeveralFacesError
from .errors import UnreadableImageError as UnreadableImageError
from .faces.detection import detect as detect
from .faces.face import Face as Face
from .fitting.own_photos.calibrating import calibrate as calibrate
from .fitting.own_photos.report import CalibrationReport as CalibrationReport
from .gallery import Gallery as Gallery
from .gallery import NotInGalleryError as NotInGalleryError
from .models.adding import add_model as add_model
from .models.registry import list_models as list_models
from .models.registry import remove_model as remove_model
from .models.registry import use_model as use_model

__version__: str
