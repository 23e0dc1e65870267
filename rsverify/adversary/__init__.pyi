from .attacking import attack as attack
from .results import Attack as Attack
