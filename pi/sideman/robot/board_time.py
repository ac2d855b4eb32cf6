"""States how long a Pico takes over its work, as measured on an emulated RP2040 at 125 MHz.

The planner and the link allow for these times, and the virtual rig charges them. A Pico 2 is quicker.
"""

from sideman_shared import protocol
from sideman_shared.frames import frame_length

BYTE_US = 230  # To take in a byte, with its share of checking the command.
ANSWER_US = 930  # To make and send a frame.
LOADING_US = 1_400  # To hand a stroke to its voice.
LAYING_OUT_US = 1_900  # To hand a move to its slide.

POLL_US = frame_length(protocol.POLL) * BYTE_US + ANSWER_US
STROKE_US = frame_length(protocol.STRIKE) * BYTE_US + LOADING_US
MOVE_US = frame_length(protocol.MOVE) * BYTE_US + LAYING_OUT_US
CANCEL_US = frame_length(protocol.CANCEL) * BYTE_US
# A poll takes this much longer on its way to the board's clock than the answer does on its way back.
LOPSIDED_US = POLL_US - 2 * ANSWER_US
