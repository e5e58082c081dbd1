"""`partition`: k parts with a low normalized cut, balanced or not."""
