"""Operations on one picture, which know nothing of people or time."""
