"""Stored constitutions."""

from django.db import models


class StoredConstitution(models.Model):
    id = models.BigAutoField(primary_key=True)
    name = models.CharField(max_length=100, unique=True)
